#cloud-config
autoinstall:
  version: 1
  user-data: {runcmds: [date]}
