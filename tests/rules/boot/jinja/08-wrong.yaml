## template: jinja
#cloud-config
{% include 'a' %}
fqdn: a
