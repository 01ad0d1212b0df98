#!/bin/sh
TARGET=/etc/environment
echo A=1 >>TARGET
cloud-init-per once mkdir -p /srv/a
find /srv -type d -exec chmod 755 {} \\;
