#cloud-config
runcmd: [exit 0, touch /a]
