package tools

import "strings"

// KubernetesVersion is that of the sandbox's API server, such as 1.34.3.
func KubernetesVersion() string {
	for _, line := range pinned("control-plane.conda.txt") {
		if version, found := strings.CutPrefix(line, "kubernetes-server="); found {
			return version
		}
	}
	return ""
}
