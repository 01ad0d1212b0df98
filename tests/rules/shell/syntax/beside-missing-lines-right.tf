resource "aws_instance" "a" {
  user_data = <<END
#!/bin/bash
if true; then
  ${var.commands}
fi
${var.more}
END
}
