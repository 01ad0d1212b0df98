bootcmd:
  - date
