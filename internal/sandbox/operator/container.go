package operator

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/utils/ptr"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// environment keeps variables in KAOS's order, on which $(NAME) and a repeated name depend.
type environment []corev1.EnvVar

// set skips an empty value, so that the runtime's default applies.
func (e *environment) set(name, value string) {
	if value != "" {
		*e = append(*e, corev1.EnvVar{Name: name, Value: value})
	}
}

func (e *environment) setLogLevel(name string) {
	if !slices.ContainsFunc(*e, func(given corev1.EnvVar) bool { return given.Name == name }) {
		e.set(name, "INFO")
	}
}

func (e *environment) setTelemetry(namespace, service string, telemetry api.Telemetry) {
	if telemetry.Enabled {
		e.set("OTEL_SDK_DISABLED", "false")
		e.set("OTEL_SERVICE_NAME", service)
		e.set("OTEL_EXPORTER_OTLP_ENDPOINT", telemetry.Endpoint)
		e.set("OTEL_RESOURCE_ATTRIBUTES", "service.namespace="+namespace+",kaos.resource.name="+service)
		e.set("OTEL_PYTHON_FASTAPI_EXCLUDED_URLS", "/health,/ready")
	}
}

func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

// A check is one probe, in seconds. An empty path probes the port alone.
type check struct {
	path                             string
	delay, period, timeout, failures int32
}

func (c check) on(port int32) *corev1.Probe {
	handler := corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: c.path, Port: intstr.FromInt32(port)}}
	if c.path == "" {
		handler = corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}}
	}
	return &corev1.Probe{ProbeHandler: handler, InitialDelaySeconds: c.delay, PeriodSeconds: c.period, TimeoutSeconds: c.timeout, FailureThreshold: c.failures}
}

// server is a main container.
func server(name, image string, port int32, ready, live check, env environment) corev1.Container {
	return corev1.Container{
		Name: name, Image: image, ImagePullPolicy: corev1.PullIfNotPresent, Env: env, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: port}},
		ReadinessProbe: ready.on(port), LivenessProbe: live.on(port), TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

// patchOf is a resource's container field as a patch, less its variables.
func patchOf(given api.Container) corev1.Container {
	return corev1.Container{Image: given.Image, Command: given.Command, Args: given.Args, Resources: ptr.Deref(given.Resources, corev1.ResourceRequirements{})}
}

// merged lays a typed patch over a pod. So new variables come first, and an empty value blanks nothing.
func merged(pod, patch corev1.PodSpec) (result corev1.PodSpec, err error) {
	base, baseErr := json.Marshal(pod)
	change, changeErr := json.Marshal(patch)
	text, err := strategicpatch.StrategicMergePatch(base, change, pod)
	return result, errors.Join(baseErr, changeErr, err, json.Unmarshal(text, &result))
}
