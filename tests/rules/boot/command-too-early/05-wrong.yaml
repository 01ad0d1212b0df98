#cloud-config
write_files: [{path: /opt/a}]
bootcmd: [cat /opt/a]
