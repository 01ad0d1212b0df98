#cloud-config
mounts: [[LABEL=a, /srv/a]]
swap: {filename: /swap, size: 1G}
