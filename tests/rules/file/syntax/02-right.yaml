#cloud-config
write_files: [{path: /a.json, content: '{"a": PORT}'}]
runcmd: [sed -i s/PORT/1/ /a.json]
