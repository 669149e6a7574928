package sandbox

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/program"
)

// imageFinder looks containers up in a map, but for a chart's operator where the options say how that runs.
func (s *Sandbox) imageFinder(table images.Map) func(string, corev1.Container) (images.Image, bool) {
	return func(namespace string, container corev1.Container) (images.Image, bool) {
		image, mapped := table.With(s.grants.of(namespace).images).Find(container.Image)
		isOperator := namespace == kaosGateway.Namespace && (container.Name == "manager" || strings.HasSuffix(images.Repository(container.Image), "operator"))
		command := *s.operator.Load()
		if !isOperator || command == nil && (mapped || s.options.KAOS == "") {
			return image, mapped
		}
		return images.Image{Prepare: func() (_ images.Image, err error) {
			if command == nil {
				if command, err = program.Pull(s.life, container.Image, s.found.cache.Path("images"), s.options.Progress); err != nil {
					return images.Image{}, fmt.Errorf("%w; E2E_OPERATOR names another source for it", err)
				}
			}
			return operatorImage(command, container), s.markLoaded(command[0])
		}}, true
	}
}

// operatorImage keeps the pod's arguments, but for those that would not work outside a pod.
func operatorImage(command []string, container corev1.Container) images.Image {
	image := images.Image{Env: map[string]string{"KUBECONFIG": "$(KUBECONFIG)"}}
	for _, word := range command {
		image.Command = append(image.Command, strings.ReplaceAll(word, "$", "$$"))
	}
	image.Args = slices.DeleteFunc(append([]string{}, container.Args...), func(arg string) bool { return strings.HasPrefix(arg, "--leader-elect") })
	if probe := container.ReadinessProbe; probe != nil && probe.HTTPGet != nil {
		port := probe.HTTPGet.Port.IntVal
		for _, declared := range container.Ports {
			if declared.Name != "" && declared.Name == probe.HTTPGet.Port.StrVal {
				port = declared.ContainerPort
			}
		}
		// The last of a repeated flag wins.
		image.Args = append(image.Args, fmt.Sprintf("--health-probe-bind-address=127.0.0.1:$(PORT_%d)", port), "--metrics-bind-address=0")
	}
	return image
}
