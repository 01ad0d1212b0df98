#cloud-config
runcmd: [usermod -aG docker root, apt-get install -y docker.io]
