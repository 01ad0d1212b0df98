#cloud-config
disk_setup: {/dev/xvdf: {layout: [50, 50]}}
