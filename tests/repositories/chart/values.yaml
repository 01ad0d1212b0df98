users:
  - name: web
    replicas: 2
packages: {enabled: true}
