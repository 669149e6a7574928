package sandbox

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation/processes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
)

// findOperator is for a chart's operator, where the options say how that runs.
func (s *Sandbox) findOperator(container corev1.Container) (images.Image, error) {
	command := *s.operator.Load()
	if command == nil {
		var err error
		if command, err = oci.PullProgram(s.life, container.Image, s.found.cache.Path("images"), s.options.Progress); err != nil {
			return images.Image{}, fmt.Errorf("%w; E2E_OPERATOR names another source for it", err)
		}
	}
	var image images.Image
	for _, word := range command {
		image.Command = append(image.Command, strings.ReplaceAll(word, "$", "$$"))
	}
	if s.Isolation != settings.Containers {
		image = processes.AsOperator(image, container)
	}
	return image, s.markLoaded(command[0])
}

func isOperator(namespace string, container corev1.Container) bool {
	return namespace == kaosGateway.Namespace && (container.Name == "manager" || strings.HasSuffix(images.Repository(container.Image), "operator"))
}
