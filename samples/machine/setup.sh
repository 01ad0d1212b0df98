#!/bin/sh
set -e
mkdir -p /srv/app
cd /srv/app
wget -q https://example.com/app.zip
unzip app.zip
chown -R www-data /srv/app
systemctl restart nginx
