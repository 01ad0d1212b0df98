#cloud-config
autoinstall:
  version: 1
  ssh: {install-server: true}
