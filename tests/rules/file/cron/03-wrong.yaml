#cloud-config
autoinstall:
  version: 1
  user-data: {write_files: [{path: /etc/cron.d/a, content: "* * * * * /bin/date\n"}]}
