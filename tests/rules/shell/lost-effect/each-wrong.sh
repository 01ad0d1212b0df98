#!/bin/bash
sudo cd /srv
sed 's/80/8080/' /etc/app.conf
cat /etc/app.json | jq .web >/etc/app.json
[ -f /etc/flag ] && date
