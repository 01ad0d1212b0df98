#!/bin/sh
# Once cloud-init has finished, prints the order in which it ran the user's scripts, and powers off.
if [ $# = 0 ]; then
  exec systemd-run --no-block --property After=cloud-final.service /bin/sh "$0" now
fi
ran=$(sed -n "s|.*Running command \['/var/lib/cloud/instance/scripts/\([^/']*\)'.*|\1|p" /var/log/cloud-init.log)
printf '\nRESULT ran=%s\n' "$(echo "$ran" | sed 's/.*-//' | tr '\n' ' ')end" >/dev/ttyS0
sync
poweroff -f
