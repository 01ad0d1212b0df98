#!/bin/sh
mkdir /opt/app
/usr/local/bin/vendor-setup /opt/app
chmod 600 /opt/app/key
