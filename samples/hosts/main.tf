variable "name" {}

resource "aws_launch_template" "web" {
  user_data = base64encode(<<-END
    #cloud-config
    hostname: ${var.name}
    packages: [nginx]
  END
  )
}
