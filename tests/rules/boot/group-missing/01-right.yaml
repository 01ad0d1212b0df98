#cloud-config
users: [default, {name: a, groups: [web], create_groups: true}]
