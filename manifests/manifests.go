// Package manifests embeds the YAML that specs apply. Each file is plain Kubernetes
// YAML; names that start with "shared-" or "common-" are defined in shared.yaml and common.yaml.
package manifests

import (
	"embed"
	"fmt"
	"io/fs"
)

//go:embed *.yaml */*.yaml
var files embed.FS

// Files has every manifest.
func Files() fs.FS { return files }

// MustRead returns a manifest. A wrong name is a mistake in the caller's source, and panics.
func MustRead(name string) []byte {
	manifest, err := files.ReadFile(name)
	if err != nil {
		panic(fmt.Errorf("%w; give the path inside manifests/, such as agent/fresh.yaml", err))
	}
	return manifest
}
