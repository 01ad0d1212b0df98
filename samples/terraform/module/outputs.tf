output "base64" {
  description = "The payload in base64, byte for byte. Prefer it wherever the resource takes it."
  value       = sensitive(local.result.base64)
  sensitive   = true
}

output "text" {
  description = "The payload for an argument that takes text. Empty when it is binary."
  value       = sensitive(local.result.text)
  sensitive   = true
}

output "sha256" {
  description = "The hash of the payload."
  value       = local.result.sha256
}

output "bytes" {
  description = "The size of the payload before base64."
  value       = tonumber(local.result.bytes)
}

output "headroom" {
  description = "How many bytes more would fit. Null where no limit is known."
  value       = local.result.headroom == "" ? null : tonumber(local.result.headroom)
}
