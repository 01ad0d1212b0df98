#cloud-config
runcmd: [cloud-init status --wait &]
