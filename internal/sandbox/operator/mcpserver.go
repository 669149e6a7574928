package operator

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// mcpRuntimes is the registry that KAOS's chart keeps in a ConfigMap.
var mcpRuntimes = map[string]struct {
	image, paramsVariable string
	args                  []string
}{
	"python-string":    {image: PythonStringImage, paramsVariable: "MCP_TOOLS_STRING"},
	"fastmcp-codemode": {image: CodeModeImage, paramsVariable: "MCP_SERVERS_CONFIG"},
	"kubernetes":       {image: KubernetesMCPImage, args: []string{"--port", "8000"}},
	"pctx-codemode":    {image: "axsauze/kaos-mcp-pctx-codemode", paramsVariable: "PCTX_CONFIG"},
	"slack":            {image: "zencoderai/slack-mcp", args: []string{"--transport", "http", "--port", "8000"}},
	"custom":           {},
}

func planMCPServer(_ context.Context, resource api.Resource) (plan, error) {
	spec := resource.(*api.MCPServer).Spec
	runtime, known := mcpRuntimes[spec.Runtime]
	if !known {
		return plan{}, hold(api.Failed, "Failed to construct Deployment: unknown runtime: %s (not found in registry)", spec.Runtime)
	} else if runtime.image+spec.Container.Image == "" {
		return plan{}, hold(api.Failed, "Failed to construct Deployment: custom runtime requires container.image to be set")
	}
	var env environment
	if runtime.paramsVariable != "" {
		env.set(runtime.paramsVariable, spec.Params)
	}
	env = append(env, spec.Container.Env...)
	env.setTelemetry(resource.GetNamespace(), resource.GetName(), spec.Telemetry)
	env.setLogLevel("LOG_LEVEL")
	container := server("mcp-server", runtime.image, 8000, check{"", 3, 5, 3, 2}, check{"", 5, 10, 3, 3}, env)
	container.Args = runtime.args
	return plan{override: patchOf(spec.Container), pod: corev1.PodSpec{ServiceAccountName: spec.ServiceAccountName, Containers: []corev1.Container{container}}}, nil
}
