#cloud-config
write_files: [{path: /a}]
runcmd: [sh /a]
