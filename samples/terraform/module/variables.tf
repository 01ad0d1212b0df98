variable "files" {
  description = "Fragments by path: FILE, FILE:TYPE or a folder. Use path.module, as they are read from Terraform's own folder."
  type        = list(string)
  default     = []
}

variable "parts" {
  description = "Fragments by content, as the part blocks of cloudinit_config. They come after files."
  type = list(object({
    content      = string
    content_type = optional(string)
    filename     = optional(string)
    merge_type   = optional(string)
  }))
  default = []
}

variable "platform" {
  description = "The platform, as `userdata size-check --list` names it."
  type        = string
}

variable "gzip" {
  description = "Always or never compress. Null compresses only when needed to fit."
  type        = bool
  default     = null
}

variable "merge" {
  description = "Fold the cloud-configs into one: lists append, maps merge, the last scalar wins."
  type        = bool
  default     = false
}

variable "minify" {
  description = "Respell cloud-config for size."
  type        = bool
  default     = false
}

variable "strict" {
  description = "Fail the plan on warnings too."
  type        = bool
  default     = false
}

variable "allow" {
  description = "Rules or groups not to report."
  type        = list(string)
  default     = []
}

variable "program" {
  description = "The userdata program, if it is not on PATH."
  type        = string
  default     = "userdata"
}
