#cloud-config
write_files:
- path: /a
  content: "-----BEGIN
    CERTIFICATE-----\nMIIB"
