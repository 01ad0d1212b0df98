#cloud-config
runcmd: [[ls, -t, '|', head]]
