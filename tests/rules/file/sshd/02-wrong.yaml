#cloud-config
write_files:
- path: /etc/ssh/sshd_config
  content: |
    Port ssh2
