## template: jinja
{% set a = 1 %}
#cloud-config
runcmd: [a]
