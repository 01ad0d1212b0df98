#cloud-config
users:
  - default
  - name: app
    lock_passwd: false
    passwd: ${secret}
