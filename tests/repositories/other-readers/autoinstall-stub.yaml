#cloud-config
autoinstall:
  version: 1
  user-data:
    # Put your accounts here.
