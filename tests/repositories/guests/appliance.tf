resource "aws_instance" "gateway" {
  user_data = <<-END
    #cloud-config
    network:
      mtu: *from-the-image
    acceleration:
      cores: 2
  END
}

resource "aws_instance" "untranslated" {
  user_data = "variant: fcos\nversion: 1.5.0\n"
}

resource "aws_instance" "vendor_key" {
  user_data = "#cloud-config\nrepo_upgrade: security\n"
}
