#cloud-config
autoinstall:
  version: 1
  late-commands: [systemctl enable a]
