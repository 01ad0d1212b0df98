#cloud-config
autoinstall:
  version: 1
  late-commands: [curtin in-target -- sed -i s/a/b/ /etc/default/grub]
