#cloud-config
write_files: [{path: /etc/systemd/system/a.service, content: "[Unit]\nAfter=cloud-final.service\n[Service]\nExecStart=/bin/true\n"}]
runcmd: [systemctl start a]
