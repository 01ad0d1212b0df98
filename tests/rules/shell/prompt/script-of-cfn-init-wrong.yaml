Resources:
  Web:
    Type: AWS::EC2::Instance
    Metadata:
      AWS::CloudFormation::Init:
        config:
          files:
            /root/install.sh:
              content: "#!/bin/bash\nyum install nginx\n"
            /root/by-hand.sh:
              content: "#!/bin/bash\nyum install httpd\n"
          commands:
            install: {command: /root/install.sh}
    Properties:
      UserData: !Base64 "#!/bin/sh\n/opt/aws/bin/cfn-init --stack web --resource Web\n"
