Transform: AWS::LanguageExtensions
Parameters:
  Size: {Type: String, AllowedValues: [small, medium, large]}
Conditions:
  IsSmall: !Equals [!Ref Size, small]
  IsBigger: !Not [!Condition IsSmall]
Resources:
  Fn::ForEach::Zones:
    - Zone
    - [A, B]
    - Web${Zone}:
        Type: AWS::EC2::Instance
        Properties:
          UserData:
            Fn::Base64: !Join
              - "\n"
              - - "#!/bin/sh"
                - !If [IsSmall, "for a in 1; do", ""]
                - !If [IsBigger, "for a in 1 2; do", ""]
                - date
                - done
