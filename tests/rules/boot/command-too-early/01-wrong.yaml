#cloud-config
write_files: [{path: /a, permissions: '0700'}]
bootcmd: [/a]
