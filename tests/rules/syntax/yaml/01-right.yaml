## template: jinja
#cloud-config
{% if distro == 'a' %}
fqdn: a
{% endif %}
{% if distro == 'b' %}
runcmd:
- b
{% endif %}
locale: C
