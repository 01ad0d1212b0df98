#!/bin/sh
# Runs at every boot: once cloud-init has finished, prints what it finds and powers off.
if [ $# = 0 ]; then
  exec systemd-run --no-block --property After=cloud-final.service /bin/sh "$0" now
fi
report() { # NAME PATH
  mountpoint -q "$2" || { echo "RESULT $1=none"; return; }
  echo x >>"$2/boots"
  kind=$(lsblk -dno TYPE "$(findmnt -vno SOURCE "$2")")
  echo "RESULT $1=$kind boots=$(wc -l <"$2/boots") $(findmnt -no OPTIONS "$2" | grep -o noatime)"
}
{
  echo
  echo "RESULT greeting=$(cat /etc/greeting)"
  echo "RESULT order=$(cat /var/log/order)"
  report storage '/srv/local disk'
  report second /srv/second
  { cat /var/log/cloud-init-output.log; journalctl -b -o cat; } | grep -a 'instance-storage:' | sed 's/^/RESULT /'
} >/dev/ttyS0 2>&1
sync
poweroff -f
