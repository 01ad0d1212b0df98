#cloud-config
autoinstall:
  version: 1
  late-commands: ['if true; then date']
