#cloud-config
bootcmd: [[bash, -c, 'if true; then date']]
