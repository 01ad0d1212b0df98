#cloud-config
runcmd: [apt-get install -y docker.io, usermod -aG docker root]
