#cloud-config
users: [default, app]
write_files: [{path: /a, owner: app}]
bootcmd: [id app || useradd -m app]
