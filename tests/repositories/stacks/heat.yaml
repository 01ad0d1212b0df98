heat_template_version: 2018-08-31
resources:
  settings:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        package_update: On
  parts:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - config: {get_resource: settings}
        - filename: install.sh
          config: |
            #!/bin/sh
            date
