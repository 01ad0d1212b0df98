#!/bin/sh
# Runs inside the guest only. The guest has no SELinux labels to set.
mkdir -p /etc/selinux /run/root
echo SELINUXTYPE=targeted >/etc/selinux/config
ln -s /bin/true /usr/local/sbin/setfiles
mount --bind / /run/root
for stage in fetch-offline files; do
  IGNITION_CONFIG_FILE=/run/config.ign ignition -platform file -stage $stage -root /run/root -log-to-stdout >/dev/ttyS0
done
cat >/etc/systemd/system/report.service <<'UNIT'
[Unit]
After=multi-user.target user-data-z01-last.sh.service
[Service]
Type=oneshot
ExecStart=/bin/sh -c 'echo "RESULT turns=$(cat /var/turns)end" >/dev/ttyS0; poweroff'
[Install]
WantedBy=multi-user.target
UNIT
systemctl enable report.service
cd /etc/systemd/system && systemctl preset user-data-*.service
touch /etc/cloud/cloud-init.disabled
poweroff
