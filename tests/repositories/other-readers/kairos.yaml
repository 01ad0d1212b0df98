#cloud-config
users:
  - name: kairos
k3s:
  enabled: true
