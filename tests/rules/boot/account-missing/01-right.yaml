#cloud-config
chpasswd: {users: [{name: a, type: RANDOM}]}
bootcmd: [useradd a]
