#cloud-config
timezone: Etc/UTC
acme_agent:
  role: worker
