resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/web.yaml", { secret = random_password.web.result })
}
