#cloud-config
write_files:
- path: /etc/crontab
  content: |
    0 0 * * * root a
