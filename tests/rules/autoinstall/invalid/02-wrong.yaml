#cloud-config
autoinstall:
  version: 1
  late-commands: [{echo a: b}]
