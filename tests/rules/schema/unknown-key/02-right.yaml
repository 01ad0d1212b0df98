#cloud-config
autoinstall:
  version: 1
  user-data: {runcmd: [date]}
