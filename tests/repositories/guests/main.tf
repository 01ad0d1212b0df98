data "aws_ami" "stock" {
  filter {
    name   = "name"
    values = ["ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-*"]
  }
}

data "aws_ami" "own" {
  name_regex = "^build-agent-"
}

resource "aws_instance" "stock" {
  ami       = data.aws_ami.stock.id
  user_data = <<-END
    #cloud-config
    users:
      - default
      - name: deploy
        primary_group: podman
  END
}

resource "aws_instance" "own" {
  ami       = data.aws_ami.own.id
  user_data = <<-END
    #cloud-config
    users:
      - default
      - name: deploy
        primary_group: podman
  END
}

resource "aws_instance" "appliance" {
  ami       = var.firewall
  user_data = "hostname edge\nntp server 10.0.0.1\n"
}

resource "azurerm_windows_virtual_machine" "desktop" {
  custom_data = base64encode("#cloud-config\nruncmd:\n  - if exist a (del a)\n")
}
