heat_template_version: 2021-04-16
resources:
  setup:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        packages: [nginx]
  web:
    type: OS::Nova::Server
    properties:
      user_data_format: RAW
      user_data: {get_resource: setup}
