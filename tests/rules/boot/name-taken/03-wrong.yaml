#cloud-config
users: [default, {name: a}, {name: a, groups: [a]}]
