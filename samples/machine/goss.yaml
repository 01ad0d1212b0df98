# What a machine that boots from `samples/web` must have. goss takes the same file on the machine.
file:
  /srv/site/index.html:
    exists: true
    owner: deploy
    mode: "0644"
user:
  deploy:
    exists: true
    shell: /bin/bash
package:
  nginx:
    installed: true
service:
  nginx:
    enabled: true
    running: true
