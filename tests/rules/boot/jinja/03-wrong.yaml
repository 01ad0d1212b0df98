## template: jinja
{% set a = 1 %}
runcmd: [a]
