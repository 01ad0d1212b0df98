#cloud-config
write_files:
- path: /etc/a.yaml
  content: |
    a: b
     c: d
