#cloud-config
autoinstall:
  version: 1
  late-commands: [echo a > /etc/a, cp /etc/a /target/etc]
