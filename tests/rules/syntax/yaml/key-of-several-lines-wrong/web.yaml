#cloud-config
write_files:
  - path: /etc/web.key
    content: |
      ${key}
