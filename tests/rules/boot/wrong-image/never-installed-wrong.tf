resource "google_compute_instance" "web" {
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  metadata_startup_script = "#!/bin/sh\ngit clone https://example.com/app.git /opt/app\n"
}
