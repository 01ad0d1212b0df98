#!/usr/bin/env ansible-playbook
- hosts: all
  vars:
    cloud_init: |
      runcmd:
        - if true; then date
