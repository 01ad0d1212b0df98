## template: jinja
# why
#cloud-config
runcmd: [a]
