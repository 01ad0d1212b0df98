resource "azurerm_virtual_machine" "old" {
  storage_image_reference {
    offer = "CoreOS"
  }
  os_profile {
    custom_data = "#cloud-config\ncoreos:\n  units: []\n"
  }
}

resource "google_compute_instance" "gateway" {
  metadata_startup_script = "#cloud-config\nruncmd:\n  - date\n"
}
