heat_template_version: 2018-08-31
resources:
  parts:
    type: OS::Heat::MultipartMime
    properties:
      parts:
        - type: multipart
          config: "#!/bin/sh\ndate\n"
