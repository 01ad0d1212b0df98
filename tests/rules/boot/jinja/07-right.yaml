## template: jinja
#cloud-config
hostname: {{ region | center }}
