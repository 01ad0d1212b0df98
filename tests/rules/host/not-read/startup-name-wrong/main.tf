resource "google_compute_instance" "web" {
  metadata_startup_script = "${path.module}/install.sh"
}
