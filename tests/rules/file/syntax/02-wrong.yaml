#cloud-config
write_files: [{path: /a.json, content: '{"a": PORT}'}]
runcmd: [date]
