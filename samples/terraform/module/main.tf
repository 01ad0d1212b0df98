terraform {
  required_version = ">= 1.5"
  required_providers {
    external = { source = "hashicorp/external" }
  }
}

data "external" "user_data" {
  program = [var.program, "terraform"]

  # Every value of a query is a string, so lists travel as JSON. Null entries are left out.
  query = merge({
    files              = jsonencode(var.files)
    parts              = jsonencode(var.parts)
    file               = length(var.file) > 0 ? jsonencode(var.file) : null
    vars               = jsonencode(var.vars)
    provider           = var.platform
    gzip               = var.gzip
    merge              = var.merge
    minify             = var.minify
    minify_scripts     = var.minify_scripts
    ignition_version   = var.ignition_version
    machine_config     = var.machine_config
    raw                = var.raw
    strict             = var.strict
    allow              = length(var.allow) > 0 ? jsonencode(var.allow) : null
    files_dir          = var.files_dir
    cloud_init_version = var.cloud_init_version
    image              = var.image
    schema             = var.schema
    policy             = var.policy
    merge_type         = var.merge_type
    limit              = var.limit
    select             = var.select
    mime               = var.mime
    raw_gzip           = var.raw_gzip
    base64             = var.base64
    force              = var.force
    show_secrets       = var.show_secrets
  }, local.options)
}

locals {
  options = { for name, value in var.options : name => try(tostring(value), jsonencode(value)) }
  result  = data.external.user_data.result
}

# Terraform hides what a successful program prints, so warnings come back in the result.
check "user_data_warnings" {
  assert {
    condition     = local.result.warnings == ""
    error_message = local.result.warnings
  }
}
