#cloud-config
users: [default, app]
write_files: [{path: /a, owner: app}]
bootcmd: [useradd other]
