#cloud-config
write_files: [{path: /a.json, append: true, content: '{'}]
