#!/bin/sh
DOMAIN=example.com
sed -i 's/^search.*/search $DOMAIN/' /etc/resolv.conf
