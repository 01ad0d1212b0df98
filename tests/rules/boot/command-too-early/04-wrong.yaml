#cloud-config
users: [default, a]
bootcmd: [sudo -u a date]
