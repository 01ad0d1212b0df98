#cloud-config
users: [default, app]
write_files: [{path: /a, owner: app}]
cloud_init_modules: [write_files, users_groups]
