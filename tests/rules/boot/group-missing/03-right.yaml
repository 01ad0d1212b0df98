#cloud-config
bootcmd: [prepare]
users: [default, {name: a, primary_group: web}]
