#cloud-config
write_files:
- path: /etc/systemd/system/a.service
  content: |
    [Service]
    Type=oneshot
    Restart=always
    ExecStart=/bin/a
