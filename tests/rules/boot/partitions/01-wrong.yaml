#cloud-config
disk_setup: {/dev/xvdf: {layout: [100, 50]}}
