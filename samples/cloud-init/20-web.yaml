#cloud-config
# The web tier. Without merge_how, `packages` and `write_files` here would replace those of 10-base.yaml.
merge_how: list(append)+dict(no_replace,recurse_list)+str()

packages:
  - nginx

write_files:
  # Deferred until nginx is installed, so that its package does not meet an existing file.
  - path: /etc/nginx/conf.d/app.conf
    defer: true
    content: |
      server {
          listen 80;
          server_name app.example.com;
          root /srv/app/current;
          location /healthz { return 200 "ok\n"; }
          location / { try_files $uri $uri/ =404; }
      }

runcmd:
  - [systemctl, reload, nginx]
