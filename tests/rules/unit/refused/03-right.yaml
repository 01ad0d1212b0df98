#cloud-config
write_files:
- path: /etc/systemd/system/docker.service.d/a.conf
  content: |
    [Service]
    ExecStart=
    ExecStart=/bin/a
