#cloud-config
users: [default, {name: a, lock_passwd: false, hashed_passwd: $6$salt$hash}]
