resource "aws_instance" "open_bracket" {
  user_data = <<-END
    #cloud-config
    write_files:
      - path: /etc/role
        content: |
          ${var.role}
    %{ if var.tools }
    packages: [git
    %{ endif }
    hostname: ${var.name}
  END
}

resource "kubectl_manifest" "nodes" {
  yaml_body = <<-END
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    spec:
      amiFamily: AL2
      role: ${var.role}
      userData: |
        #!/bin/bash
        done
  END
}

resource "azurerm_windows_virtual_machine" "saved" {
  custom_data = base64encode("Install-WindowsFeature Web-Server")
}
