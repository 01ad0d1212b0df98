## template: jinja
#cloud-config
hostname: {{ sys_info.distro }}
