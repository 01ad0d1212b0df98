#cloud-config
write_files: [{path: /var/lib/app/a}, {path: /var/backup/b}]
