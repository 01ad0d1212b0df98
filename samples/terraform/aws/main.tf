variable "image_id" {
  type = string
}

module "user_data" {
  source   = "../module"
  platform = "aws"
  files    = ["${path.module}/../../web"]
  vars     = { domain = "shop.example.com" }
}

resource "aws_launch_template" "web" {
  name_prefix   = "web-"
  image_id      = var.image_id
  instance_type = "t3.small"
  # A launch template takes only base64.
  user_data = module.user_data.base64
}
