#cloud-config
autoinstall:
  version: 1
  runcmd: [date]
