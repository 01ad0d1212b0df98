#cloud-config
groups: [admins]
