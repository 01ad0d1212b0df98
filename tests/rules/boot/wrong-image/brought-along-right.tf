resource "google_compute_instance" "web" {
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  metadata_startup_script = "#!/bin/sh\napt-get update\napt-get install -y docker.io\ngit clone https://example.com/app.git /opt/app\n"
}
