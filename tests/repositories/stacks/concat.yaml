heat_template_version: 2018-08-31
resources:
  settings:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        runcmd:
          list_concat: [[done], {get_param: more}]
