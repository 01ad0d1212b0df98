#! /bin/bash
apt-get install nginx
