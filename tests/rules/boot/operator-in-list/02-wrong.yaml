#cloud-config
runcmd: [[cut, -f1, a, '|', uniq]]
