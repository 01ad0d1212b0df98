#cloud-config
write_files:
  - path: /etc/systemd/system/app.service
    content: |
      [Service]
      Environment=PATH=$PATH:/opt/bin
      ExecStart=/bin/date
