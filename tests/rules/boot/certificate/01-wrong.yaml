#cloud-config
ca_certs: {trusted: ["/etc/ssl/ca.crt"]}
