#cloud-config
packages: [nginx]
runcmd: [nginx -t]
