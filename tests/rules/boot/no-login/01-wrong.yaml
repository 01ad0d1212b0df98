#cloud-config
users: [default, {name: a, lock_passwd: false}]
