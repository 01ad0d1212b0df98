#cloud-config
runcmd: [[cut, -d, '|', a]]
