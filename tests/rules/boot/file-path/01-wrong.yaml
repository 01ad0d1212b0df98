#cloud-config
write_files: [{path: ~/.vimrc}]
