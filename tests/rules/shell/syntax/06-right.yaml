#cloud-config
autoinstall:
  version: 1
  user-data: {runcmd: ['if true; then date; fi']}
