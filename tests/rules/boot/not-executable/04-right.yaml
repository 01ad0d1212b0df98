#cloud-config
write_files: [{path: /a}]
runcmd: [chmod +x /a, /a]
