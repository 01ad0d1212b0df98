#cloud-config
autoinstall:
  version: 1
  late-commands: [curtin in-target -- echo a >> /target/etc/motd]
