#cloud-config
write_files: [{path: /a~}]
