#cloud-config
autoinstall:
  version: 1
  keyboard: {layout: us, variant: intl}
