#cloud-config
autoinstall:
  version: 1
  ssh: {install_server: true}
