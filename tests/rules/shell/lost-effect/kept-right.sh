#!/bin/bash
sed 's/80/8080/' /etc/app.conf >/etc/app.new
cat /etc/app.json | jq .web >/etc/web.json
if [ -f /etc/flag ]; then date; fi
