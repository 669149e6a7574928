package operator

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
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
	return server{
		name:      "model-api",
		image:     image,
		port:      port,
		readiness: probe{path: health, delay: 15, period: 5, timeout: 5, failures: 3},
		liveness:  probe{path: health, delay: 30, period: 10, timeout: 5, failures: 3},
		env:       env,
	}.container()
}

func planHosted(spec api.ModelAPISpec) plan {
	mounts := []corev1.VolumeMount{{Name: "ollama-data", MountPath: "/root/.ollama"}}
	pull := corev1.Container{
		Name:            "pull-model",
		Image:           OllamaImage,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Command:         []string{"/bin/sh", "-c"},
		Args:            []string{"ollama serve & until ollama list; do sleep 1; done; ollama pull " + spec.HostedConfig.Model},
		VolumeMounts:    mounts,
	}
	container := modelServer(OllamaImage, 11434, "/", spec.Container.Env)
	container.Command = []string{"ollama"}
	container.Args = []string{"serve"}
	container.VolumeMounts = mounts
	return plan{pod: corev1.PodSpec{
		InitContainers: []corev1.Container{pull},
		Containers:     []corev1.Container{container},
		Volumes:        []corev1.Volume{{Name: "ollama-data", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}},
	}}
}

func planProxy(owner api.Resource, spec api.ModelAPISpec) (plan, error) {
	text, err := proxyConfigText(spec)
	if err != nil {
		return plan{}, err
	}
	config := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "litellm-config-" + owner.GetName()},
		Data:       map[string]string{"config.yaml": text},
	}
	container := modelServer(LiteLLMImage+":main-stable", 8000, "/health/liveliness", proxyVariables(owner.GetName(), spec))
	container.Args = []string{"--config", "/etc/litellm/config.yaml", "--port", "8000"}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "litellm-config", MountPath: "/etc/litellm"}}
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: config.Name}}
	return plan{config: config, pod: corev1.PodSpec{
		Containers: []corev1.Container{container},
		Volumes:    []corev1.Volume{{Name: "litellm-config", VolumeSource: corev1.VolumeSource{ConfigMap: source}}},
	}}, nil
}

func proxyVariables(name string, spec api.ModelAPISpec) environment {
	var env environment
	env.set("PROXY_API_BASE", spec.ProxyConfig.APIBase)
	key := ptr.Deref(spec.ProxyConfig.APIKey, api.Key{})
	switch from := ptr.Deref(key.ValueFrom, api.KeySource{}); {
	case key.Value != "":
		env.set("PROXY_API_KEY", key.Value)
	case from.SecretKeyRef != nil:
		env = append(env, corev1.EnvVar{Name: "PROXY_API_KEY", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: from.SecretKeyRef}})
	case from.ConfigMapKeyRef != nil:
		env = append(env, corev1.EnvVar{Name: "PROXY_API_KEY", ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: from.ConfigMapKeyRef}})
	}
	env = append(env, spec.Container.Env...)
	env.setLogLevel("LITELLM_LOG")
	if spec.Telemetry.Enabled {
		env.set("OTEL_EXPORTER", "otlp_grpc")
		env.set("OTEL_EXPORTER_OTLP_ENDPOINT", spec.Telemetry.Endpoint)
		env.set("OTEL_SERVICE_NAME", name)
		env.set("OTEL_PYTHON_EXCLUDED_URLS", "/health")
	}
	return env
}

// proxyConfigText is the user's own configuration of LiteLLM, or else one made from the list of models.
func proxyConfigText(spec api.ModelAPISpec) (string, error) {
	proxy := spec.ProxyConfig
	if given := proxy.ConfigYaml.FromString; given != "" {
		return given, checkConfigYaml(given, proxy.Models)
	}

	config := liteLLMConfig{Settings: map[string]any{"drop_params": true}}
	if spec.Telemetry.Enabled {
		config.Settings["success_callback"] = []string{"otel"}
		config.Settings["failure_callback"] = []string{"otel"}
	}
	for _, model := range proxy.Models {
		params := map[string]any{"model": model}
		if proxy.Provider != "" {
			params["model"] = proxy.Provider + "/" + model
		}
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

// checkConfigYaml holds a ModelAPI whose own configuration names a model that it does not offer.
func checkConfigYaml(text string, offered []string) error {
	var config liteLLMConfig
	if err := yaml.Unmarshal([]byte(text), &config); err != nil {
		return hold(api.Failed, "failed to parse configYaml: %v", err)
	}
	for _, model := range config.ModelList {
		if !supports(offered, model.Name) {
			return hold(api.Failed, "model_name %q in configYaml not found in models list %v", model.Name, offered)
		}
	}
	return nil
}

// supports takes a pattern that is a model's name, "*" or "provider/*".
func supports(patterns []string, model string) bool {
	for _, pattern := range patterns {
		if pattern == model || pattern == "*" {
			return true
		}
		provider, isWildcard := strings.CutSuffix(pattern, "/*")
		if isWildcard && strings.HasPrefix(model, provider+"/") {
			return true
		}
	}
	return false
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
