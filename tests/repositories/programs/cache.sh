#!/bin/sh
apt-get install redis
