resource "google_compute_instance" "web" {
  metadata_startup_script = file("${path.module}/install.sh")
}

resource "google_compute_instance" "baked" {
  metadata_startup_script = "/opt/install.sh"
}
