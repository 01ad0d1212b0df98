#cloud-config
write_files:
- path: /etc/systemd/system/a.service
  content: |
    [Unit]
    After=network
    [Service]
    ExecStart=/bin/a
