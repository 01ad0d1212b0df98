#cloud-config
write_files:
  - path: /etc/systemd/system/app.service
    content: |
      [Service]
      ExecStart=/usr/bin/test -f /etc/flag || /bin/date
