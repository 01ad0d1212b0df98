#!/bin/sh
useradd -m app
su app -c 'echo 1 >/etc/app.conf'
