package processes

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// AsOperator keeps the arguments of KAOS's operator, but for those that would not work outside a pod.
func AsOperator(image images.Image, container corev1.Container) images.Image {
	image.Env = map[string]string{"KUBECONFIG": "$(KUBECONFIG)"}
	image.Args = slices.DeleteFunc(append([]string{}, container.Args...), func(arg string) bool { return strings.HasPrefix(arg, "--leader-elect") })
	if port := isolation.ProbedPort(container, container.ReadinessProbe); port != 0 {
		// The last of a repeated flag wins.
		image.Args = append(image.Args, fmt.Sprintf("--health-probe-bind-address=127.0.0.1:$(PORT_%d)", port), "--metrics-bind-address=0")
	}
	return image
}
