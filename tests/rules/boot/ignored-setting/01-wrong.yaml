#cloud-config
password: $y$j9T$salt$hash
