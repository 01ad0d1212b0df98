resource "aws_instance" "installer" {
  user_data = "#!/bin/sh\necho ${filebase64("${path.module}/node.bu")} | base64 -d > /root/node.bu\n"
}
