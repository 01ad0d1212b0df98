version: 1
merge: true
parts:
  - file: base.yaml
  - file: web.yaml
    vars: {domain: www.example.com}
  - file: start.sh
files:
  - {from: nginx, to: /etc/nginx}
  - {from: site, to: /srv/site, user: deploy, group: deploy}
