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

variable "file" {
  description = "Files and trees for the guest, each as LOCAL:/GUEST[:MODE[:USER[:GROUP]]]."
  type        = list(string)
  default     = []
}

variable "vars" {
  description = "An object with the values for the templates among the fragments."
  type        = any
  default     = {}
}

variable "options" {
  description = "Any other key of the query, such as { \"for\" = \"ignition\" }. These win over the other variables."
  type        = any
  default     = {}
}

variable "platform" {
  description = "The platform, as `userdata size-check --list` names it. Null is none."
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
  default     = null
}

variable "minify" {
  description = "Respell cloud-config for size."
  type        = bool
  default     = null
}

variable "minify_scripts" {
  description = "Drop comments and indentation from scripts and units."
  type        = bool
  default     = null
}

variable "strict" {
  description = "Fail the plan on warnings too."
  type        = bool
  default     = null
}

variable "allow" {
  description = "Rules or groups not to report."
  type        = list(string)
  default     = []
}

variable "files_dir" {
  description = "The folder that Butane's `local` paths start at."
  type        = string
  default     = null
}

variable "cloud_init_version" {
  description = "The image's cloud-init release, such as 24.4."
  type        = string
  default     = null
}

variable "image" {
  description = "The guest's image, such as ubuntu."
  type        = string
  default     = null
}

variable "schema" {
  description = "A JSON Schema file that each cloud-config must also meet."
  type        = string
  default     = null
}

variable "policy" {
  description = "A JSON Schema file of house rules that the machine must meet."
  type        = string
  default     = null
}

variable "merge_type" {
  description = "A Merge-Type header for every cloud-config part."
  type        = string
  default     = null
}

variable "limit" {
  description = "The most payload bytes allowed, in place of the platform's limit."
  type        = number
  default     = null
}

variable "select" {
  description = "Which payload to take from a file that holds several."
  type        = number
  default     = null
}

variable "mime" {
  description = "Use MIME even for one fragment."
  type        = bool
  default     = null
}

variable "raw_gzip" {
  description = "Gzip an Ignition config whole."
  type        = bool
  default     = null
}

variable "base64" {
  description = "Make `text` the base64 of the payload."
  type        = bool
  default     = null
}

variable "force" {
  description = "Pack despite errors or size."
  type        = bool
  default     = null
}

variable "show_secrets" {
  description = "Do not mask secrets in messages."
  type        = bool
  default     = null
}

variable "program" {
  description = "The userdata program, if it is not on PATH."
  type        = string
  default     = "userdata"
}

variable "ignition_version" {
  description = "The spec to write Ignition in, such as 3.2."
  type        = string
  default     = null
}

variable "machine_config" {
  description = "Write an OpenShift MachineConfig."
  type        = bool
  default     = null
}

variable "raw" {
  description = "Write only the Ignition config of OpenShift's Butane."
  type        = bool
  default     = null
}
