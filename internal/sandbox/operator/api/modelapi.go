package api

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A ModelAPI serves models.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=api;apis
// +kubebuilder:printcolumn:name=Mode,type=string,JSONPath=.spec.mode
// +kubebuilder:printcolumn:name=Ready,type=boolean,JSONPath=.status.ready
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[^.]{1,54}$')",message="metadata.name must fit a Service name: at most 54 characters and no dots"
type ModelAPI struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              ModelAPISpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// Parts implements Resource.
func (r *ModelAPI) Parts() (*Workload, *Status) { return &r.Spec.Workload, &r.Status }

// ModelAPIList is a list of ModelAPIs.
// +kubebuilder:object:root=true
type ModelAPIList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ModelAPI `json:"items"`
}

// ModelAPISpec is either a proxy to a model provider or a model hosted in the cluster.
type ModelAPISpec struct {
	Workload `json:",inline"`
	// +kubebuilder:validation:Enum=Proxy;Hosted
	Mode         string        `json:"mode"`
	ProxyConfig  *ProxyConfig  `json:"proxyConfig,omitempty"`
	HostedConfig *HostedConfig `json:"hostedConfig,omitempty"`
	// +optional
	Telemetry Telemetry `json:"telemetry,omitzero"`
}

// ProxyConfig configures LiteLLM.
type ProxyConfig struct {
	// +kubebuilder:validation:MinItems=1
	Models   []string `json:"models"`
	Provider string   `json:"provider,omitempty"`
	APIBase  string   `json:"apiBase,omitempty"`
	APIKey   *Key     `json:"apiKey,omitempty"`
	// +optional
	ConfigYaml ConfigYaml `json:"configYaml,omitzero"`
}

// Key is given directly or by reference.
type Key struct {
	Value     string     `json:"value,omitempty"`
	ValueFrom *KeySource `json:"valueFrom,omitempty"`
}

// KeySource refers to a Secret, or else to a ConfigMap.
type KeySource struct {
	SecretKeyRef    *corev1.SecretKeySelector    `json:"secretKeyRef,omitempty"`
	ConfigMapKeyRef *corev1.ConfigMapKeySelector `json:"configMapKeyRef,omitempty"`
}

// ConfigYaml replaces the generated LiteLLM configuration.
type ConfigYaml struct {
	FromString string `json:"fromString,omitempty"`
	// FromSecretKeyRef is accepted and, as in KAOS, never read.
	FromSecretKeyRef *corev1.SecretKeySelector `json:"fromSecretKeyRef,omitempty"`
}

// HostedConfig names the model that Ollama pulls.
type HostedConfig struct {
	Model string `json:"model"`
}
