#cloud-config
write_files:
- path: /etc/netplan/60-a.yaml
  content: |
    network: {version: 2, vlans: {a: {id: 1, link: eth0}}}
