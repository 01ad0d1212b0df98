#cloud-config
users: [default, b, {name: a, groups: [b]}]
