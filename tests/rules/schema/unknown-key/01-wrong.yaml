## template: jinja
#cloud-config
{% if distro == 'a' %}
fqdn: a
{% elif distro in ['b'] %}
fqdns: a
{% endif %}
locale: C
