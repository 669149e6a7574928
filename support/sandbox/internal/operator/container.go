package operator

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/operator/api"
)

// environment keeps variables in order, each name once.
type environment []corev1.EnvVar

// set skips an empty value, so that the runtime's default applies.
func (e *environment) set(name, value string) {
	if value != "" {
		*e = append(*e, corev1.EnvVar{Name: name, Value: value})
	}
}

func (e *environment) override(variables []corev1.EnvVar) {
	for _, variable := range variables {
		*e = append(slices.DeleteFunc(*e, func(old corev1.EnvVar) bool { return old.Name == variable.Name }), variable)
	}
}

func (e *environment) setTelemetry(owner api.Resource, service string, telemetry api.Telemetry) {
	if telemetry.Enabled {
		e.set("OTEL_SDK_DISABLED", "false")
		e.set("OTEL_SERVICE_NAME", service)
		e.set("OTEL_EXPORTER_OTLP_ENDPOINT", telemetry.Endpoint)
		e.set("OTEL_RESOURCE_ATTRIBUTES", "service.namespace="+owner.GetNamespace()+",kaos.resource.name="+owner.GetName())
	}
}

func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

// server is a main container. An empty path probes the port alone.
func server(name, image string, port int32, readyPath, livePath string, env environment) corev1.Container {
	probe := func(path string, delay, period int32) *corev1.Probe {
		handler := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port)}}
		if path == "" {
			handler = corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}
		}
		return &corev1.Probe{ProbeHandler: handler, InitialDelaySeconds: delay, PeriodSeconds: period}
	}
	return corev1.Container{
		Name: name, Image: image, Env: env, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: port}},
		ReadinessProbe: probe(readyPath, 0, 5), LivenessProbe: probe(livePath, 30, 10), TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

func overridden(container corev1.Container, override api.Container) corev1.Container {
	(*environment)(&container.Env).override(override.Env)
	container.Image = cmp.Or(override.Image, container.Image)
	container.Command, container.Args = override.Command, override.Args
	if override.Resources != nil {
		container.Resources = *override.Resources
	}
	return container
}
