#cloud-config
write_files: [{path: /a, content: x}, {path: //a, content: y}]
