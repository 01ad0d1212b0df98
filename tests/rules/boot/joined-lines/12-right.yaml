#cloud-config
write_files:
- path: /a
  content: "#!/usr/bin/env
    bash\ndate"
