#cloud-config
bootcmd: [date]
mounts: [[LABEL=a, /srv/a]]
write_files: [{path: /srv/a/b}]
