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
	}
	if runtime.image == "" && spec.Container.Image == "" {
		return plan{}, hold(api.Failed, "Failed to construct Deployment: custom runtime requires container.image to be set")
	}
	var env environment
	if runtime.paramsVariable != "" {
		env.set(runtime.paramsVariable, spec.Params)
	}
	env = append(env, spec.Container.Env...)
	env.setTelemetry(resource.GetNamespace(), resource.GetName(), spec.Telemetry)
	env.setLogLevel("LOG_LEVEL")
	container := server{
		name:      "mcp-server",
		image:     runtime.image,
		port:      8000,
		readiness: probe{delay: 3, period: 5, timeout: 3, failures: 2},
		liveness:  probe{delay: 5, period: 10, timeout: 3, failures: 3},
		env:       env,
	}.container()
	container.Args = runtime.args
	return plan{
		pod:      corev1.PodSpec{ServiceAccountName: spec.ServiceAccountName, Containers: []corev1.Container{container}},
		override: patchOf(spec.Container),
	}, nil
}
