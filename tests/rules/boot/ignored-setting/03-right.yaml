#cloud-config
apt: {conf: a}
users: [default, {name: web, shell: /bin/sh}]
