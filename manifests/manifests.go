// Package manifests embeds the YAML that specs apply. Each file is plain Kubernetes
// YAML; names that start with "shared-" are defined in shared.yaml.
package manifests

import "embed"

// FS holds every manifest.
//
//go:embed *.yaml */*.yaml
var FS embed.FS

// MustRead returns a manifest. A wrong name is a mistake in the caller's source, and panics.
func MustRead(name string) []byte {
	manifest, err := FS.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return manifest
}
