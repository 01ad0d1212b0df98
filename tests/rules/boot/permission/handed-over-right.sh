#!/bin/sh
useradd -m app
mkdir -p /srv/app
chown app /srv/app
su app -c 'touch /srv/app/ready'
