#cloud-config
write_files:
- path: /etc/ssh/sshd_config
  content: |
    Match all
    UsePAM yes
