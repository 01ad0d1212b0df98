resource "aws_instance" "web" {
  user_data = <<-END
    #cloud-config
    ssh_authorized_keys: [${var.ssh_key}]
    users:
      - name: app
  END
}
