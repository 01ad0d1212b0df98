#cloud-config
users: [default, {name: a, groups: [b]}, b]
