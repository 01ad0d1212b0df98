#cloud-config
users: [default, {name: a, doas: [permit nopass a as root]}]
