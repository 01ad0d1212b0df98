#!/bin/sh
apt-get update
yum install -y nginx
