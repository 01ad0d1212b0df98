#cloud-config
pakages: [git]
