resource "aws_instance" "a" {
  user_data = <<END
#!/bin/bash
if true; then
  ${var.commands}
fi
done
${var.more}
END
}
