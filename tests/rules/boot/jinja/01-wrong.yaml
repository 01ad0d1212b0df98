## template: jinja
runcmd: [a]
