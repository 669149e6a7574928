package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An MCPServer runs tools.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=mcp;mcps
// +kubebuilder:printcolumn:name=Runtime,type=string,JSONPath=.spec.runtime
// +kubebuilder:printcolumn:name=Ready,type=boolean,JSONPath=.status.ready
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[^.]{1,53}$')",message="metadata.name must fit a Service name: at most 53 characters and no dots"
type MCPServer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              MCPServerSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// Parts implements Resource.
func (r *MCPServer) Parts() (*Workload, *Status) { return &r.Spec.Workload, &r.Status }

// MCPServerList is a list of MCPServers.
// +kubebuilder:object:root=true
type MCPServerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []MCPServer `json:"items"`
}

// MCPServerSpec picks a runtime and gives it parameters.
type MCPServerSpec struct {
	Workload           `json:",inline"`
	Runtime            string `json:"runtime"`
	Params             string `json:"params,omitempty"`
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// +optional
	Telemetry Telemetry `json:"telemetry,omitzero"`
}
