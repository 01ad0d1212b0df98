Resources:
  Nodes:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData: !If
        - IsLive
        - UserData: !Base64 "#!/bin/sh\ndone\n"
        - {}
