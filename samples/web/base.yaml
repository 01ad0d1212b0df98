#cloud-config
timezone: Etc/UTC
packages: [chrony]
users:
  - default
  - name: deploy
    shell: /bin/bash
