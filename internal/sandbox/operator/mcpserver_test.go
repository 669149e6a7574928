package operator

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnMCPServersRuntime(t *testing.T) {
	tests := map[string]struct {
		spec, image string
		args, env   []string
	}{
		"python-string":    {spec: "runtime: python-string", image: PythonStringImage, env: []string{"MCP_TOOLS_STRING=p", "LOG_LEVEL=INFO"}},
		"fastmcp-codemode": {spec: "runtime: fastmcp-codemode", image: CodeModeImage, env: []string{"MCP_SERVERS_CONFIG=p", "LOG_LEVEL=INFO"}},
		"kubernetes":       {spec: "runtime: kubernetes", image: KubernetesMCPImage, args: []string{"--port", "8000"}, env: []string{"LOG_LEVEL=INFO"}},
		"custom":           {spec: "runtime: custom, container: {image: own}", image: "own", env: []string{"LOG_LEVEL=INFO"}},
		"its own arguments": {
			spec:  "runtime: kubernetes, container: {args: [--read-only]}",
			image: KubernetesMCPImage, args: []string{"--read-only"}, env: []string{"LOG_LEVEL=INFO"},
		},
		"its own variables come after the params": {
			spec:  "runtime: python-string, container: {env: [{name: LOG_LEVEL, value: DEBUG}, {name: OWN, value: x}]}",
			image: PythonStringImage, env: []string{"MCP_TOOLS_STRING=p", "LOG_LEVEL=DEBUG", "OWN=x"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, "MCPServer", "params: p, serviceAccountName: reader, "+test.spec)
			pod := c.pod()
			c.Expect(pod.ServiceAccountName).To(Equal("reader"))
			c.Expect(pod.Containers[0].Image).To(Equal(test.image))
			c.Expect(pod.Containers[0].Args).To(Equal(test.args))
			c.Expect(c.env()).To(Equal(test.env))
		})
	}
}
