package main

// "#cloud-config\nnot: [this" is a comment.
func userData(name string) string {
	return fmt.Sprintf(`#cloud-config
hostname: %s
pakages: [git]
`, name)
}
