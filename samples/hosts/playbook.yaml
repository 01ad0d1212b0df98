- hosts: localhost
  tasks:
    - amazon.aws.ec2_instance:
        name: web
        user_data: |
          #cloud-config
          packages: [nginx]
