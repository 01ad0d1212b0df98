#cloud-config
write_files:
- path: /etc/systemd/system/a.service
  content: |
    [Service]
    Type=oneshot
    Restart=on-failure
    ExecStart=/bin/a
