terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

module "user_data" {
  source   = "../module"
  platform = "nova"
  files    = ["${path.module}/../../butane"]
}

resource "openstack_compute_instance_v2" "proxy" {
  name        = "proxy"
  image_name  = "fedora-coreos"
  flavor_name = "m1.small"
  # The provider passes valid base64 through. Any change to it replaces the instance.
  user_data = module.user_data.base64
}
