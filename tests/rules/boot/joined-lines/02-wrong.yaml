#cloud-config
write_files:
- path: /a
  content: 
    #!/bin/sh
    date
    uptime
