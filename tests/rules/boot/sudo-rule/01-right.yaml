#cloud-config
users: [default, {name: a, sudo: 'ALL=(ALL) NOPASSWD: ALL'}]
