## template: jinja
#cloud-config
hostname: {{ system_info.distro }}
