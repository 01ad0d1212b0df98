# As `lxc profile show web` prints it, with the older `user.*` keys.
name: web
description: Web servers
config:
  limits.cpu: "2"
  user.meta-data: |
    role: web
  user.user-data: |
    #cloud-config
    packages:
      - nginx
  user.network-config: |
    version: 2
    ethernets:
      eth0:
        dhcp4: true
devices:
  root:
    path: /
    pool: default
    type: disk
