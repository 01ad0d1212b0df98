#cloud-config
write_files: [{path: /a}]
runcmd: [/a now]
