#cloud-config
write_files: [{path: /etc/hosts}]
bootcmd: [cat /etc/hosts]
