package operator

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/operator/api"
)

func planMCPServer(_ context.Context, resource api.Resource) (plan, error) {
	spec := resource.(*api.MCPServer).Spec
	var env environment
	switch {
	case spec.Runtime == "python-string":
		env.set("MCP_TOOLS_STRING", spec.Params)
	case spec.Runtime != "custom":
		return plan{}, hold(api.Failed, "Failed to construct Deployment: unknown runtime: %s (not found in registry)", spec.Runtime)
	case spec.Container.Image == "":
		return plan{}, hold(api.Failed, "Failed to construct Deployment: custom runtime requires container.image to be set")
	}
	env.set("LOG_LEVEL", "INFO")
	env.setTelemetry(resource.GetName(), spec.Telemetry)
	container := overridden(server("mcp-server", PythonStringImage, 8000, "", env), spec.Container)
	return plan{pod: corev1.PodSpec{ServiceAccountName: spec.ServiceAccountName, Containers: []corev1.Container{container}}}, nil
}
