resource "aws_instance" "web" {
  user_data = templatefile("${path.module}/web.yaml", { key = tls_private_key.web.private_key_pem })
}
