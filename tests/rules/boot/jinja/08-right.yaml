## template: jinja
#cloud-config

fqdn: a
