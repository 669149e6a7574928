package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An AccessGrant is stored, and has no effect: enforcing one takes an identity broker.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type AccessGrant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              AccessGrantSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// AccessGrantSpec says who may reach what.
type AccessGrantSpec struct {
	// +kubebuilder:validation:MinItems=1
	Subjects []Grantee `json:"subjects"`
	// +kubebuilder:validation:MinItems=1
	Resources []Granted `json:"resources"`
}

// A Grantee is a user, a group or an agent.
type Grantee struct {
	// +kubebuilder:validation:Enum=User;Group;Agent
	Kind string `json:"kind"`
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// Granted is a resource, or those with some labels.
type Granted struct {
	// +kubebuilder:validation:Enum=Agent;MCPServer;ModelAPI;MemoryStore
	Kind     string                `json:"kind,omitempty"`
	Name     string                `json:"name,omitempty"`
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
}
