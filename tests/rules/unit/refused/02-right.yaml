#cloud-config
write_files:
- path: /etc/systemd/system/a.service
  content: |
    [Service]
    ExecStart=a
