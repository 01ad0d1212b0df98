#cloud-config
users: [default, {name: a, sudo: ['ALL=/bin/chown a:b /c']}]
