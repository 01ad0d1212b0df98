#cloud-config
write_files:
  - path: /etc/systemd/system/web-proxy.service
    content: "[Service]\nExecStart=/bin/sleep 9\n"
runcmd: [systemctl start web_proxy]
