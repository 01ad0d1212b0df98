#!/bin/sh
# Runs at every boot: once cloud-init has finished, prints what it finds and powers off.
if [ $# = 0 ]; then
  exec systemd-run --no-block --property After=cloud-final.service /bin/sh "$0" now
fi
{
  echo
  echo "RESULT greeting=$(cat /etc/greeting)"
  echo "RESULT order=$(cat /var/log/order)"
  mount='/srv/local disk'
  if mountpoint -q "$mount"; then
    echo x >>"$mount/boots"
    echo "RESULT storage=$(lsblk -dno TYPE "$(findmnt -no SOURCE "$mount")") boots=$(wc -l <"$mount/boots")"
  else
    echo "RESULT storage=none"
  fi
  { cat /var/log/cloud-init-output.log; journalctl -b -o cat; } | grep -a 'instance-storage:' | sed 's/^/RESULT /'
} >/dev/ttyS0 2>&1
sync
poweroff -f
