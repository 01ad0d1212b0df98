#!/bin/bash
apt-get install a
