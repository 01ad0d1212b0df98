#cloud-config
apt: {conf: a}
users: [default, {name: www-data, shell: /bin/sh}]
