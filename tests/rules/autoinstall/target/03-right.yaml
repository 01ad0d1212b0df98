#cloud-config
autoinstall:
  version: 1
  late-commands: [systemctl --root=/target enable a]
