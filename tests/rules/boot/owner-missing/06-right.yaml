#cloud-config
users: [default, app]
write_files: [{path: /a, owner: app}]
cloud_init_modules: [users-groups, write-files]
