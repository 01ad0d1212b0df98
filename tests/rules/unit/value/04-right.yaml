#cloud-config
write_files:
- path: /etc/systemd/system/a.timer
  content: |
    [Timer]
    OnCalendar=*:0/5
