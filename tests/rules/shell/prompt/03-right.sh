#!/bin/bash
apt install $FLAGS
