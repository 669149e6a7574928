package operator

import (
	"encoding/json"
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

// setLogLevel gives the chart's default, unless the user has set the variable.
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

// optional is "" for a field that is not set.
func optional[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

// A probe has its times in seconds. With an empty path it probes the port alone.
type probe struct {
	path                             string
	delay, period, timeout, failures int32
}

func (p probe) on(port int32) *corev1.Probe {
	result := &corev1.Probe{InitialDelaySeconds: p.delay, PeriodSeconds: p.period, TimeoutSeconds: p.timeout, FailureThreshold: p.failures}
	if p.path == "" {
		result.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}
	} else {
		result.HTTPGet = &corev1.HTTPGetAction{Path: p.path, Port: intstr.FromInt32(port)}
	}
	return result
}

// A server is what differs between the main containers.
type server struct {
	name, image         string
	port                int32
	readiness, liveness probe
	env                 environment
}

func (s server) container() corev1.Container {
	return corev1.Container{
		Name:                     s.name,
		Image:                    s.image,
		ImagePullPolicy:          corev1.PullIfNotPresent,
		Env:                      s.env,
		Ports:                    []corev1.ContainerPort{{Name: "http", ContainerPort: s.port}},
		ReadinessProbe:           s.readiness.on(s.port),
		LivenessProbe:            s.liveness.on(s.port),
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	}
}

// patchOf is a resource's container field as a patch, less its variables.
func patchOf(given api.Container) corev1.Container {
	return corev1.Container{
		Image:     given.Image,
		Command:   given.Command,
		Args:      given.Args,
		Resources: ptr.Deref(given.Resources, corev1.ResourceRequirements{}),
	}
}

// merged lays a typed patch over a pod. So new variables come first, and an empty value blanks nothing.
func merged(pod, patch corev1.PodSpec) (corev1.PodSpec, error) {
	podJSON, _ := json.Marshal(pod) // API objects always marshal
	patchJSON, _ := json.Marshal(patch)
	mergedJSON, err := strategicpatch.StrategicMergePatch(podJSON, patchJSON, pod)
	if err != nil {
		return corev1.PodSpec{}, err
	}
	var result corev1.PodSpec
	err = json.Unmarshal(mergedJSON, &result)
	return result, err
}
