#cloud-config
write_files:
- path: /etc/crontab
  content: |
    @daily root date +\%F
