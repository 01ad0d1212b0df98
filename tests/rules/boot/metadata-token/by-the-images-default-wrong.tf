data "aws_ami" "ubuntu" {
  filter {
    name   = "name"
    values = ["ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*"]
  }
}
resource "aws_instance" "web" {
  ami       = data.aws_ami.ubuntu.id
  user_data = "#!/bin/sh\ncurl -s http://169.254.169.254/latest/meta-data/instance-id >/etc/id\n"
}
