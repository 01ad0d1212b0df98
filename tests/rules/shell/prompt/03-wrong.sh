#!/bin/bash
apt install a
