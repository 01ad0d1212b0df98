#!/bin/bash
set_up() { local size=3; echo "{\"size\": $size}"; }
set_up
LANG= date
[ "$(date)" = now ] || apt-get -o Dpkg::Use-Pty=0 update
if [ -z $(cat /etc/hostname)]; then date; fi
if [ -z "$1"]; then date; fi
