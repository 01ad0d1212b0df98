#cloud-config
fs_setup: [{device: /dev/xvdf.1, filesystem: ext4}]
