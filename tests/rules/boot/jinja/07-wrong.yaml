## template: jinja
#cloud-config
hostname: {{ region | b64encode }}
