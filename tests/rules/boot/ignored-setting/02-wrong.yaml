#cloud-config
users: [default, {name: a, lock_passwd: false, plain_text_passwd: $6$salt$hash}]
