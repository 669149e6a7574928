package operator

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

type liteLLMConfig struct {
	ModelList []liteLLMModel `json:"model_list"`
	Settings  map[string]any `json:"litellm_settings"`
}

type liteLLMModel struct {
	Name   string         `json:"model_name"`
	Params map[string]any `json:"litellm_params"`
}

func planModelAPI(_ context.Context, resource api.Resource) (plan, error) {
	spec := resource.(*api.ModelAPI).Spec
	switch {
	case spec.Mode == "Hosted" && spec.HostedConfig != nil:
		return planHosted(spec), nil
	case spec.Mode == "Proxy" && spec.ProxyConfig != nil:
		return planProxy(resource, spec)
	}
	return plan{}, hold(api.Failed, "mode %s needs %sConfig", spec.Mode, strings.ToLower(spec.Mode))
}

// modelServer takes only the variables of a ModelAPI's container, as KAOS does.
func modelServer(image string, port int32, health string, env environment) corev1.Container {
	return server("model-api", image, port, check{health, 15, 5, 5, 3}, check{health, 30, 10, 5, 3}, env)
}

func planHosted(spec api.ModelAPISpec) plan {
	store := []corev1.VolumeMount{{Name: "ollama-data", MountPath: "/root/.ollama"}}
	container := modelServer(OllamaImage, 11434, "/", spec.Container.Env)
	container.Command, container.Args, container.VolumeMounts = []string{"ollama"}, []string{"serve"}, store
	return plan{pod: corev1.PodSpec{
		InitContainers: []corev1.Container{{
			Name: "pull-model", Image: OllamaImage, ImagePullPolicy: corev1.PullIfNotPresent, VolumeMounts: store, Command: []string{"/bin/sh", "-c"},
			Args: []string{"ollama serve & until ollama list; do sleep 1; done; ollama pull " + spec.HostedConfig.Model},
		}},
		Containers: []corev1.Container{container},
		Volumes:    []corev1.Volume{{Name: "ollama-data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
	}}
}

func planProxy(owner api.Resource, spec api.ModelAPISpec) (plan, error) {
	proxy := spec.ProxyConfig
	text, err := proxyConfigText(proxy, spec.Telemetry.Enabled)
	if err != nil {
		return plan{}, err
	}
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "litellm-config-" + owner.GetName()}, Data: map[string]string{"config.yaml": text}}

	var env environment
	env.set("PROXY_API_BASE", proxy.APIBase)
	if key := proxy.APIKey; key != nil && key.Value == "" && key.ValueFrom != nil {
		env = append(env, corev1.EnvVar{Name: "PROXY_API_KEY", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: key.ValueFrom.SecretKeyRef}})
	} else if key != nil {
		env.set("PROXY_API_KEY", key.Value)
	}
	env = append(env, spec.Container.Env...)
	env.setLogLevel("LITELLM_LOG")
	if spec.Telemetry.Enabled {
		env.set("OTEL_EXPORTER", "otlp_grpc")
		env.set("OTEL_EXPORTER_OTLP_ENDPOINT", spec.Telemetry.Endpoint)
		env.set("OTEL_SERVICE_NAME", owner.GetName())
		env.set("OTEL_PYTHON_EXCLUDED_URLS", "/health")
	}

	container := modelServer(LiteLLMImage+":main-stable", 8000, "/health/liveliness", env)
	container.Args = []string{"--config", "/etc/litellm/config.yaml", "--port", "8000"}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "litellm-config", MountPath: "/etc/litellm"}}
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}
	return plan{config: config, pod: corev1.PodSpec{
		Containers: []corev1.Container{container},
		Volumes:    []corev1.Volume{{Name: "litellm-config", VolumeSource: corev1.VolumeSource{ConfigMap: source}}},
	}}, nil
}

func proxyConfigText(proxy *api.ProxyConfig, traced bool) (string, error) {
	var config liteLLMConfig
	if given := proxy.ConfigYaml.FromString; given != "" {
		if err := yaml.Unmarshal([]byte(given), &config); err != nil {
			return "", hold(api.Failed, "failed to parse configYaml: %v", err)
		}
		for _, model := range config.ModelList {
			if !supports(proxy.Models, model.Name) {
				return "", hold(api.Failed, "model_name %q in configYaml not found in models list %v", model.Name, proxy.Models)
			}
		}
		return given, nil
	}

	config.Settings = map[string]any{"drop_params": true}
	if traced {
		config.Settings["success_callback"], config.Settings["failure_callback"] = []string{"otel"}, []string{"otel"}
	}
	for _, model := range proxy.Models {
		params := map[string]any{"model": strings.TrimPrefix(proxy.Provider+"/"+model, "/")}
		if proxy.APIBase != "" {
			params["api_base"] = "os.environ/PROXY_API_BASE"
		}
		if proxy.APIKey != nil {
			params["api_key"] = "os.environ/PROXY_API_KEY"
		}
		config.ModelList = append(config.ModelList, liteLLMModel{Name: model, Params: params})
	}
	text, err := yaml.Marshal(config)
	return string(text), err
}

func supports(patterns []string, model string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == model || pattern == "*" || strings.HasSuffix(pattern, "/*") && strings.HasPrefix(model, pattern[:len(pattern)-1])
	})
}

func offeredModels(spec api.ModelAPISpec) []string {
	switch {
	case spec.Mode == "Hosted" && spec.HostedConfig != nil:
		return []string{spec.HostedConfig.Model}
	case spec.ProxyConfig != nil:
		return spec.ProxyConfig.Models
	}
	return nil
}
