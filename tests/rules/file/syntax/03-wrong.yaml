#cloud-config
write_files: [{path: /a.json, content: '{'}]
