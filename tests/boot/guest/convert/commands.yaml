#cloud-config
bootcmd:
  - sleep 2; printf 'bootcmd ' >>/var/turns
runcmd:
  - sleep 2; printf 'runcmd ' >>/var/turns
  # A script may wait for a service that starts late, and the next one runs though this one fails.
  - systemctl start late.service
  - exit 1
write_files:
  - path: /etc/systemd/system/late.service
    content: |
      [Unit]
      After=multi-user.target
      [Service]
      Type=oneshot
      ExecStart=/bin/true
