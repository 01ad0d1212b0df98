#cloud-config
mounts: [[LABEL=a, /srv/a]]
swap: {filename: /srv/a/swap, size: 1G}
