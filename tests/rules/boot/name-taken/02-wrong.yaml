#cloud-config
groups: [ubuntu]
