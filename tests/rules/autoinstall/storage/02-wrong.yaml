#cloud-config
autoinstall:
  version: 1
  storage: {layout: {name: LVM}}
