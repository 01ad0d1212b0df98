#!/bin/sh
echo date >/opt/a.sh
find /opt -name '*.sh' | xargs chmod +x
/opt/a.sh
