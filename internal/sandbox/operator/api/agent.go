package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// An Agent runs the agent runtime.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=agent;agents
// +kubebuilder:printcolumn:name=ModelAPI,type=string,JSONPath=.spec.modelAPI
// +kubebuilder:printcolumn:name=Model,type=string,JSONPath=.spec.model
// +kubebuilder:printcolumn:name=Ready,type=boolean,JSONPath=.status.ready
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[^.]{1,57}$')",message="metadata.name must fit a Service name: at most 57 characters and no dots"
type Agent struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              AgentSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// Parts implements Resource.
func (r *Agent) Parts() (*Workload, *Status) { return &r.Spec.Workload, &r.Status }

// AgentList is a list of Agents.
// +kubebuilder:object:root=true
type AgentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Agent `json:"items"`
}

// AgentSpec names the agent's model, tools and peers.
type AgentSpec struct {
	Workload   `json:",inline"`
	ModelAPI   string   `json:"modelAPI"`
	Model      string   `json:"model"`
	MCPServers []string `json:"mcpServers,omitempty"`
	// +optional
	AgentNetwork AgentNetwork `json:"agentNetwork,omitzero"`
	// +kubebuilder:default=true
	WaitForDependencies *bool `json:"waitForDependencies,omitempty"`
	// +optional
	Config AgentConfig `json:"config,omitzero"`
}

// AgentNetwork says whether the agent has a Service, and whom it may delegate to.
type AgentNetwork struct {
	// +kubebuilder:default=true
	Expose *bool    `json:"expose,omitempty"`
	Access []string `json:"access,omitempty"`
}

// AgentConfig becomes the runtime's environment.
type AgentConfig struct {
	Description  string `json:"description,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	SystemPrompt string `json:"systemPrompt,omitempty"`
	// +kubebuilder:default=5
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20
	ReasoningLoopMaxSteps *int32 `json:"reasoningLoopMaxSteps,omitempty"`
	// +kubebuilder:default=auto
	// +kubebuilder:validation:Enum=auto;native;string
	ToolCallMode string `json:"toolCallMode,omitempty"`
	// +optional
	Autonomous Autonomous `json:"autonomous,omitzero"`
	// +optional
	TaskConfig TaskConfig `json:"taskConfig,omitzero"`
	Memory     *Memory    `json:"memory,omitempty"`
	// +optional
	Telemetry Telemetry `json:"telemetry,omitzero"`
}

// Autonomous is a goal that the agent pursues from its start.
type Autonomous struct {
	Goal string `json:"goal,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=3600
	IntervalSeconds *int32 `json:"intervalSeconds,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	MaxIterRuntimeSeconds *int32 `json:"maxIterRuntimeSeconds,omitempty"`
}

// TaskConfig holds the default budgets of autonomous tasks.
type TaskConfig struct {
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	MaxIterations *int32 `json:"maxIterations,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=86400
	MaxRuntimeSeconds *int32 `json:"maxRuntimeSeconds,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=10000
	MaxToolCalls *int32 `json:"maxToolCalls,omitempty"`
}

// ClientParams tune what an agent recalls from its store.
type ClientParams struct {
	// +kubebuilder:validation:Minimum=0
	TokenBudget    *int32 `json:"tokenBudget,omitempty"`
	RollingSummary *bool  `json:"rollingSummary,omitempty"`
}

// Memory chooses between the agent's own memory and a store.
// +kubebuilder:validation:XValidation:rule="!has(self.type) || (self.type == 'remote') == has(self.memoryStore)",message="type remote needs memoryStore, and local forbids it"
// +kubebuilder:validation:XValidation:rule="!has(self.tools) || has(self.memoryStore)",message="tools needs memoryStore"
// +kubebuilder:validation:XValidation:rule="!has(self.maxReadScope) || self.maxReadScope == 'session' || has(self.memoryStore)",message="a maxReadScope beyond session needs memoryStore"
type Memory struct {
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`
	// +kubebuilder:validation:Enum=local;remote
	Type        string `json:"type,omitempty"`
	MemoryStore string `json:"memoryStore,omitempty"`
	// +kubebuilder:validation:Enum=session;agent;user
	MaxReadScope string `json:"maxReadScope,omitempty"`
	// +kubebuilder:validation:Enum=read;write;all
	Tools string `json:"tools,omitempty"`
	// +kubebuilder:validation:Enum=soft;strict
	FailureMode string `json:"failureMode,omitempty"`
	// +optional
	ClientParams ClientParams `json:"clientParams,omitzero"`
}
