## template: jinja

#cloud-config
runcmd: [a]
