resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/web.tftpl", { name = "web" })
}
