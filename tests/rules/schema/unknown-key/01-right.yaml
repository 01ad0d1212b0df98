## template: jinja
#cloud-config
{% if distro == 'a' %}
fqdn: a
{% elif distro in ['b'] %}
fqdn: a
{% endif %}
locale: C
