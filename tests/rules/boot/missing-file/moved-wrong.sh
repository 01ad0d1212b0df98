#!/bin/sh
echo 'port = 80' >/opt/app.conf
mv /opt/app.conf /etc/app.conf
chmod 600 /opt/app.conf
