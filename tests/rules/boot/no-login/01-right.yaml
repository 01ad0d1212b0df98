#cloud-config
users: [default, {name: a, lock_passwd: false, passwd: $6$a$b}]
