#cloud-config
password: $6$salt$hash
