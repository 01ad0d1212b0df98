#cloud-config
write_files: [{path: /a, permissions: '0600'}]
runcmd: [[/a]]
