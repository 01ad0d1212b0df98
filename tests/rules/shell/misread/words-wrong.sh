#!/bin/bash
marker=/var/lib/ready
touch "$marker}"
https://example.com/manual
apt-get isntall -q -y nginx
systemctl nginx restart
set_up
set_up() { date; }
