#cloud-config
chpasswd: {users: [{name: a, type: RANDOM}]}
runcmd: [useradd a]
