#cloud-config
autoinstall:
  version: 1
  identity: {hostname: a, username: ops, password: ubuntu}
