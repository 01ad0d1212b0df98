#cloud-config
runcmd:
  - [DEBIAN_FRONTEND=noninteractive, apt-get, update]
