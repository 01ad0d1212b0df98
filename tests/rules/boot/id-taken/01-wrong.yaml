#cloud-config
users: [default, a, {name: b, uid: 1000}]
