#cloud-config
packages: [nginx]
bootcmd: [nginx -t]
