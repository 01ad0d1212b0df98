#cloud-config
autoinstall:
  version: 1
  updates: none
