package api

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A MemoryStore runs the memory service.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=memstore;memstores
// +kubebuilder:printcolumn:name=Engine,type=string,JSONPath=.spec.engine
// +kubebuilder:printcolumn:name=Storage,type=string,JSONPath=.spec.storage.type
// +kubebuilder:printcolumn:name=Ready,type=boolean,JSONPath=.status.ready
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=.status.phase
type MemoryStore struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              MemoryStoreSpec `json:"spec"`
	// +optional
	Status Status `json:"status,omitzero"`
}

// Parts implements Resource.
func (r *MemoryStore) Parts() (*Workload, *Status) {
	return &Workload{GatewayRoute: r.Spec.GatewayRoute, Container: r.Spec.Container}, &r.Status
}

// MemoryStoreList is a list of MemoryStores.
// +kubebuilder:object:root=true
type MemoryStoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []MemoryStore `json:"items"`
}

// MemoryStoreSpec becomes the service's environment.
// +kubebuilder:validation:XValidation:rule="self.storage.type != 'local' || !has(self.replicas) || self.replicas <= 1",message="local storage allows one of replicas"
// +kubebuilder:validation:XValidation:rule="[self.?shortTerm.?tokenBudget.orValue(4096)].all(budget, [self.?mediumTerm.?compactionTrigger.orValue(0)].all(trigger, [self.?mediumTerm.?compactionTarget.orValue(0)].all(target, trigger <= budget && (target > 0 ? target : budget > 1 ? budget / 2 : 1) < (trigger > 0 ? trigger : budget))))",message="compactionTarget must be below compactionTrigger, and that at most tokenBudget"
type MemoryStoreSpec struct {
	// +kubebuilder:default=mem0
	// +kubebuilder:validation:Enum=mem0
	Engine  string      `json:"engine,omitempty"`
	Storage Storage     `json:"storage"`
	Models  StoreModels `json:"models"`
	// +kubebuilder:validation:Minimum=1
	Replicas *int32 `json:"replicas,omitempty"`
	// +kubebuilder:default=agent
	// +kubebuilder:validation:Enum=session;agent;user
	MaxReadScope string `json:"maxReadScope,omitempty"`
	// +kubebuilder:default=soft
	// +kubebuilder:validation:Enum=soft;strict
	DefaultFailureMode string `json:"defaultFailureMode,omitempty"`
	// +kubebuilder:validation:Minimum=1
	RequestConcurrency *int32 `json:"requestConcurrency,omitempty"`
	// +optional
	ShortTerm ShortTerm `json:"shortTerm,omitzero"`
	// +optional
	MediumTerm MediumTerm `json:"mediumTerm,omitzero"`
	// +optional
	LongTerm LongTerm `json:"longTerm,omitzero"`
	// +optional
	GatewayRoute GatewayRoute `json:"gatewayRoute,omitzero"`
	// +optional
	Container Container `json:"container,omitzero"`
	// +optional
	Telemetry Telemetry `json:"telemetry,omitzero"`
}

// Storage is a volume of the store's own, or a PostgreSQL database.
// +kubebuilder:validation:XValidation:rule="self.type != 'external' || has(self.external)",message="type external needs storage.external"
type Storage struct {
	// +kubebuilder:validation:Enum=local;external
	Type string `json:"type"`
	// +optional
	Local    LocalStorage     `json:"local,omitzero"`
	External *ExternalStorage `json:"external,omitempty"`
}

// LocalStorage is Chroma and SQLite on a claim.
type LocalStorage struct {
	// +kubebuilder:default=chroma
	// +kubebuilder:validation:Enum=chroma
	Provider   string `json:"provider,omitempty"`
	Collection string `json:"collection,omitempty"`
	// +optional
	PersistentVolume PersistentVolume `json:"persistentVolume,omitzero"`
}

// PersistentVolume sizes the claim.
type PersistentVolume struct {
	// +kubebuilder:default="5Gi"
	Size string `json:"size,omitempty"`
}

// ExternalStorage is PostgreSQL with pgvector.
type ExternalStorage struct {
	// +kubebuilder:default=pgvector
	// +kubebuilder:validation:Enum=pgvector
	Provider            string                   `json:"provider,omitempty"`
	ConnectionSecretRef corev1.SecretKeySelector `json:"connectionSecretRef"`
	// +kubebuilder:default=1536
	// +kubebuilder:validation:Minimum=1
	EmbeddingDims *int32 `json:"embeddingDims,omitempty"`
	Collection    string `json:"collection,omitempty"`
}

// StoreModels are the two models that the service calls.
type StoreModels struct {
	Summarization ModelRef `json:"summarization"`
	Embedding     ModelRef `json:"embedding"`
}

// ModelRef names a model of a ModelAPI.
type ModelRef struct {
	ModelAPI string `json:"modelAPI"`
	Model    string `json:"model"`
}

// ShortTerm limits a session's window of turns.
type ShortTerm struct {
	// +kubebuilder:validation:Minimum=1
	TokenBudget *int32 `json:"tokenBudget,omitempty"`
	// +kubebuilder:validation:Minimum=1
	HardEventCap *int32 `json:"hardEventCap,omitempty"`
}

// MediumTerm is the summary of the turns that have left the window.
type MediumTerm struct {
	Enabled *bool `json:"enabled,omitempty"`
	// +kubebuilder:validation:Minimum=0
	CompactionTrigger *int32 `json:"compactionTrigger,omitempty"`
	// +kubebuilder:validation:Minimum=0
	CompactionTarget *int32 `json:"compactionTarget,omitempty"`
	// +kubebuilder:validation:Minimum=1
	DigestRetention *int32 `json:"digestRetention,omitempty"`
	SystemPrompt    string `json:"systemPrompt,omitempty"`
}

// LongTerm is the facts that are extracted from them.
type LongTerm struct {
	Enabled *bool `json:"enabled,omitempty"`
	// +kubebuilder:validation:Minimum=1
	DefaultTopK *int32 `json:"defaultTopK,omitempty"`
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1
	ScoreThreshold *float64 `json:"scoreThreshold,omitempty"`
	Rerank         *bool    `json:"rerank,omitempty"`
	// +optional
	Extraction Extraction `json:"extraction,omitzero"`
}

// Extraction tunes the background work.
type Extraction struct {
	// +kubebuilder:default=4
	// +kubebuilder:validation:Minimum=1
	Concurrency *int32 `json:"concurrency,omitempty"`
	// +kubebuilder:validation:Minimum=0
	MaxRetries   *int32 `json:"maxRetries,omitempty"`
	SystemPrompt string `json:"systemPrompt,omitempty"`
}
