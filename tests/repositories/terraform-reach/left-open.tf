variable "password" {
  default = "changeme"
}

resource "aws_instance" "waiting" {
  user_data = "#cloud-config\npassword: ${var.password}\n"
}

variable "login" {
  default = { key = "" }
}

resource "local_file" "seed" {
  filename = "seed.out"
  content  = "#cloud-config\nssh_authorized_keys:\n  - ${var.login.key}\nruncmd:\n  - join <token>\n"
}

resource "aws_instance" "blank" {
  user_data = local_file.seed.content
}

resource "aws_instance" "all_computed" {
  user_data = format("#cloud-config\n%s", aws_ssm_parameter.settings.value)
}

variable "console_password" {
  default = "please_change_me_before_launch"
}

resource "aws_instance" "console" {
  user_data = "#!/bin/sh\nexport CONSOLE_PASSWORD=${var.console_password}\n"
}
