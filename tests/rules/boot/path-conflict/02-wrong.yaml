#cloud-config
write_files: [{path: /srv/a/b}, {path: /srv/a}]
