#cloud-config
write_files: [{path: $HOME/a}]
