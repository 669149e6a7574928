package operator

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
)

func TestAProxysConfigurationAndVariables(t *testing.T) {
	const (
		plain   = "{model_list: [{model_name: gpt, litellm_params: {model: gpt}}], litellm_settings: {drop_params: true}}"
		withKey = "{model_list: [{model_name: gpt, litellm_params: {model: gpt, api_key: os.environ/PROXY_API_KEY}}], litellm_settings: {drop_params: true}}"
	)
	tests := map[string]struct {
		spec, config string
		env          []string
	}{
		"only models": {"proxyConfig: {models: [gpt]}", plain, []string{"LITELLM_LOG=INFO"}},
		"a provider and a base": {
			"proxyConfig: {models: [a, b], provider: openai, apiBase: upstream}",
			"{litellm_settings: {drop_params: true}, model_list: [" +
				"{model_name: a, litellm_params: {model: openai/a, api_base: os.environ/PROXY_API_BASE}}," +
				"{model_name: b, litellm_params: {model: openai/b, api_base: os.environ/PROXY_API_BASE}}]}",
			[]string{"PROXY_API_BASE=upstream", "LITELLM_LOG=INFO"},
		},
		"a key from a Secret": {
			"proxyConfig: {models: [gpt], apiKey: {valueFrom: {secretKeyRef: {name: keys, key: api}}}}",
			withKey, []string{"PROXY_API_KEY from keys/api", "LITELLM_LOG=INFO"},
		},
		"a key from a ConfigMap": {
			"proxyConfig: {models: [gpt], apiKey: {valueFrom: {configMapKeyRef: {name: plain, key: api}}}}",
			withKey, []string{"PROXY_API_KEY from the ConfigMap plain/api", "LITELLM_LOG=INFO"},
		},
		"a key's Secret wins over its ConfigMap": {
			"proxyConfig: {models: [gpt], apiKey: {valueFrom: {configMapKeyRef: {name: plain, key: api}, secretKeyRef: {name: keys, key: api}}}}",
			withKey, []string{"PROXY_API_KEY from keys/api", "LITELLM_LOG=INFO"},
		},
		"a key's value wins over its Secret": {
			"proxyConfig: {models: [gpt], apiKey: {value: k, valueFrom: {secretKeyRef: {name: keys, key: api}}}}",
			withKey, []string{"PROXY_API_KEY=k", "LITELLM_LOG=INFO"},
		},
		"its own configuration": {
			"proxyConfig: {models: [openai/*], configYaml: {fromString: '{model_list: [{model_name: openai/a}], own: 1}'}}",
			"{model_list: [{model_name: openai/a}], own: 1}", []string{"LITELLM_LOG=INFO"},
		},
		"its own log level": {"proxyConfig: {models: [gpt]}, container: {env: [{name: LITELLM_LOG, value: DEBUG}]}", plain, []string{"LITELLM_LOG=DEBUG"}},
		"telemetry": {
			"proxyConfig: {models: [gpt]}, telemetry: {enabled: true, endpoint: otel}",
			"{model_list: [{model_name: gpt, litellm_params: {model: gpt}}]," +
				"litellm_settings: {drop_params: true, success_callback: [otel], failure_callback: [otel]}}",
			[]string{
				"LITELLM_LOG=INFO", "OTEL_EXPORTER=otlp_grpc", "OTEL_EXPORTER_OTLP_ENDPOINT=otel",
				"OTEL_SERVICE_NAME=demo", "OTEL_PYTHON_EXCLUDED_URLS=/health",
			},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, "ModelAPI", "mode: Proxy, "+test.spec)
			c.Expect(get(c, "litellm-config-demo", &corev1.ConfigMap{}).Data["config.yaml"]).To(MatchYAML(test.config))
			c.Expect(c.env()).To(Equal(test.env))
		})
	}
}

func TestAProxyReadsItsConfigMap(t *testing.T) {
	c := deploy(t, "ModelAPI", plainProxy)
	pod := c.pod()
	c.expectYAML(pod.Volumes, "[{name: litellm-config, configMap: {name: litellm-config-demo}}]")
	c.expectYAML(pod.Containers[0].VolumeMounts, "[{name: litellm-config, mountPath: /etc/litellm}]")
	c.Expect(pod.Containers[0].Args).To(HaveExactElements("--config", "/etc/litellm/config.yaml", "--port", "8000"))
}

func TestAHostedModelIsPulledBeforeItIsServed(t *testing.T) {
	c := deploy(t, "ModelAPI", plainHosted)
	pod := c.pod()
	c.expectYAML(pod.Volumes, "[{name: ollama-data, emptyDir: {}}]")
	c.expectYAML(pod.InitContainers, `[{
		name: pull-model, image: ollama/ollama, imagePullPolicy: IfNotPresent, resources: {},
		command: [/bin/sh, -c], args: ["ollama serve & until ollama list; do sleep 1; done; ollama pull smol"],
		volumeMounts: [{name: ollama-data, mountPath: /root/.ollama}]}]`)
	c.Expect(pod.Containers[0].Command).To(HaveExactElements("ollama"))
	c.Expect(pod.Containers[0].Args).To(HaveExactElements("serve"))
	c.Expect(pod.Containers[0].VolumeMounts).To(Equal(pod.InitContainers[0].VolumeMounts))
}

func TestWhichModelsAPatternOffers(t *testing.T) {
	tests := []struct {
		pattern, model string
		want           bool
	}{
		{"gpt", "gpt", true},
		{"gpt", "gpt-4", false},
		{"*", "openai/gpt", true},
		{"openai/*", "openai/gpt", true},
		{"openai/*", "openai", false},
		{"openai/*", "openai-eu/gpt", false},
		{"gpt*", "gpt-4", false},
	}
	for _, test := range tests {
		NewWithT(t).Expect(supports([]string{"other", test.pattern}, test.model)).To(Equal(test.want), "%+v", test)
	}
}
