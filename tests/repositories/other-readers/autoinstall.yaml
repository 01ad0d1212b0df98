autoinstall:
  version: 1
  user-data:
    runcmd:
      - done
