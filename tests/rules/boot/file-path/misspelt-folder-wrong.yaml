#cloud-config
write_files: [{path: /etc/sudoer.d/app, content: "app ALL=(ALL) ALL\n"}]
