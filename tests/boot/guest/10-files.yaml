#cloud-config
write_files:
  - path: /etc/greeting
    content: |
      Grüße, 世界 🚀
