#cloud-config
ca_certs: {trusted: ["TODO"]}
