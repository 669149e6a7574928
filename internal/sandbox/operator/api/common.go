// Package api holds the stand-in operator's Go types, from which its CRDs are generated.
//
// +groupName=kaos.tools
// +versionName=v1alpha1
// +kubebuilder:object:generate=true
package api

//go:generate go tool controller-gen object crd:maxDescLen=0,allowDangerousTypes=true paths=. output:crd:dir=../crds

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The phases of a resource.
const (
	Pending = "Pending"
	Ready   = "Ready"
	Waiting = "Waiting"
	Failed  = "Failed"
)

// AddToScheme registers the kinds that have a reconciler.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "kaos.tools", Version: "v1alpha1"}
	scheme.AddKnownTypes(version, &Agent{}, &AgentList{}, &MCPServer{}, &MCPServerList{}, &ModelAPI{}, &ModelAPIList{}, &MemoryStore{}, &MemoryStoreList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// A Resource is any of them.
// +kubebuilder:object:generate=false
type Resource interface {
	client.Object
	Parts() (*Workload, *Status)
}

// Workload holds the fields that every kind has.
type Workload struct {
	// +optional
	GatewayRoute GatewayRoute `json:"gatewayRoute,omitzero"`
	// +optional
	Container Container `json:"container,omitzero"`
	// PodSpec is a strategic merge patch.
	PodSpec *corev1.PodSpec `json:"podSpec,omitempty"`
}

// GatewayRoute tunes the HTTPRoute.
type GatewayRoute struct {
	// +kubebuilder:validation:Pattern=`^([0-9]+(h|m|s|ms)){1,4}$`
	Timeout string `json:"timeout,omitempty"`
}

// Container overrides parts of the main container.
type Container struct {
	Image     string                       `json:"image,omitempty"`
	Command   []string                     `json:"command,omitempty"`
	Args      []string                     `json:"args,omitempty"`
	Env       []corev1.EnvVar              `json:"env,omitempty"`
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// Telemetry points a workload at an OpenTelemetry collector.
type Telemetry struct {
	// +kubebuilder:default=false
	Enabled  bool   `json:"enabled,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
}

// Status is the same for every kind.
type Status struct {
	Phase           string             `json:"phase,omitempty"`
	Ready           bool               `json:"ready,omitempty"`
	Endpoint        string             `json:"endpoint,omitempty"`
	Message         string             `json:"message,omitempty"`
	Deployment      *DeploymentStatus  `json:"deployment,omitempty"`
	LinkedResources map[string]string  `json:"linkedResources,omitempty"`
	Conditions      []metav1.Condition `json:"conditions,omitempty"`
}

// DeploymentStatus mirrors the Deployment's.
type DeploymentStatus struct {
	Replicas          int32                        `json:"replicas,omitempty"`
	ReadyReplicas     int32                        `json:"readyReplicas,omitempty"`
	AvailableReplicas int32                        `json:"availableReplicas,omitempty"`
	UpdatedReplicas   int32                        `json:"updatedReplicas,omitempty"`
	Conditions        []appsv1.DeploymentCondition `json:"conditions,omitempty"`
}
