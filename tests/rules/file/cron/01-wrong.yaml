#cloud-config
write_files:
- path: /etc/crontab
  content: |
    0 24 * * * root a
