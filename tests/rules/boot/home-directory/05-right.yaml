#cloud-config
users: [default, a, {name: b, homedir: /opt/b}, {name: c, system: true}]
write_files: [{path: /home/c/x}]

