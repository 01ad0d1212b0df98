#cloud-config
disk_setup: {/dev/nvme1n1: {layout: true}}
fs_setup: [{device: /dev/nvme1n1p1, filesystem: ext4}]
