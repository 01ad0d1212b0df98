#cloud-config
password: changeme
