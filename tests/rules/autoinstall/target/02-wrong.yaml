#cloud-config
autoinstall:
  version: 1
  late-commands: [sed -i s/a/b/ /etc/default/grub]
