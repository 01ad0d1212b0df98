variable "monitoring" {
  default = false
}

resource "google_compute_instance" "encoded" {
  metadata = {
    user-data = base64encode("#cloud-config\ntimezone: Etc/UTC\n")
  }
}

resource "aws_instance" "dormant" {
  user_data = <<-END
    #!/bin/bash
    date
    %{ if var.monitoring ~}
    done
    %{ endif ~}
  END
}

module "workers" {
  source = "example/workers/aws"
  groups = {
    blue = {
      user_data = "#cloud-config\npakages: [git]\n"
    }
  }
}
