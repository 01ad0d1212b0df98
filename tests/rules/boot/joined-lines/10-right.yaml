#cloud-config
write_files:
- path: /a
  content: "#!/bin/sh\ndate
    -u"
