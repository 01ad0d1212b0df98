#cloud-config
write_files: [{path: /opt/app/.env, content: A=1}]
runcmd: [git clone https://example.com/app.git /opt/app]
