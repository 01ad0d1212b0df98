#cloud-config
write_files:
- path: /etc/netplan/60-a.yaml
  content: |
    network: {version: 2, vlans: {a: {link: eth0}}}
