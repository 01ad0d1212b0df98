#cloud-config
autoinstall:
  version: 1
  source: {id: ubuntu-server}
