#cloud-config
disk_setup: {/dev/nvme1n1: {layout: true}}
fs_setup: [{device: /dev/nvme1n1p2, filesystem: ext4}]
