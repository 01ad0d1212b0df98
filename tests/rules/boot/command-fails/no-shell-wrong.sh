#!/bin/sh
useradd -s /usr/sbin/nologin app
su app -c date
