#cloud-config
autoinstall:
  version: 1
  keyboard: {variant: intl}
