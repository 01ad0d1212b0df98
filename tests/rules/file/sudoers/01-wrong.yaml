#cloud-config
write_files: [{path: /etc/sudoers.d/a.conf, content: 'a ALL=ALL'}]
