#cloud-config
write_files:
- path: /a
  content: >
    one long
    sentence
