#cloud-config
fs_setup: [{device: /dev/xvdf1, filesystem: ext4}]
