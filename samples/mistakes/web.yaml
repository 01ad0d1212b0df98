#cloud-config
users: [default, {name: app}]
write_files:
  - path: /etc/app.conf
    owner: app:app
runcmds:
  - systemctl start app
