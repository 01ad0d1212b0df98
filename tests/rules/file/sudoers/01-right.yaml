#cloud-config
write_files: [{path: /etc/sudoers.d/a, content: 'a ALL=ALL'}]
