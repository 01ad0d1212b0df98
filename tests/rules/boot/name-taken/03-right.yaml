#cloud-config
users: [default, {name: a, no_user_group: true}, {name: a, groups: [a]}]
