#cloud-config
mounts: [[LABEL=a, /a, ext4, 'defaults, nofail']]
