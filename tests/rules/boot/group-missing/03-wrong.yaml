#cloud-config
bootcmd: [date]
users: [default, {name: a, primary_group: web}]
