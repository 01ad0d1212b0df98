#cloud-config
autoinstall:
  version: 1
  updates: none
  early-commands: [sed -i s/none/all/ /autoinstall.yaml]
