#!/bin/sh
DOMAIN=example.com
sed -i 's/^HOST=.*/HOST=$DOMAIN/' /etc/profile.d/app.sh
