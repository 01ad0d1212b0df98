resource "aws_instance" "web" {
  user_data = templatefile("${path.root}/web.tftpl", {})
}
resource "aws_instance" "db" {
  user_data = templatefile("${path.cwd}/db.tftpl", {})
}
