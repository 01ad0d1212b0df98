#cloud-config
bootcmd: [prepare]
mounts: [[LABEL=a, /srv/a]]
write_files: [{path: /srv/a/b}]
