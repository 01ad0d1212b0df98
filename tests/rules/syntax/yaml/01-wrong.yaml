## template: jinja
#cloud-config
{% if distro == 'a' %}
fqdn: a
{% endif %}
{% if distro == 'a' %}
- b
{% endif %}
locale: C
