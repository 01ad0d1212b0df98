#cloud-config
users: [default, {name: a, system: true}, {name: b, uid: 1000}]
