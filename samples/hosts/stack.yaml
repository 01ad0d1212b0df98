AWSTemplateFormatVersion: "2010-09-09"
Parameters:
  Image: {Type: AWS::EC2::Image::Id}
  Afterwards: {Type: String, Default: poweroff}
Resources:
  Builder:
    Type: AWS::EC2::Instance
    Properties:
      ImageId: !Ref Image
      UserData:
        Fn::Base64: !Sub |
          #cloud-config
          hostname: builder-${AWS::Region}
          power_state:
            mode: ${Afterwards}
