resource "aws_instance" "web" {
  user_data = <<-END
    #!/bin/sh
    echo "$$${PORT:-80}" >/etc/port
  END
}
