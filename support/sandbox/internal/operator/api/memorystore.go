package api

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A MemoryStore runs the memory service.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=memstore;memstores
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
	// +kubebuilder:validation:Enum=chroma
	Provider   string `json:"provider,omitempty"`
	Collection string `json:"collection,omitempty"`
	// +optional
	PersistentVolume PersistentVolume `json:"persistentVolume,omitzero"`
}

// PersistentVolume sizes the claim.
type PersistentVolume struct {
	Size string `json:"size,omitempty"`
}

// ExternalStorage is PostgreSQL with pgvector.
type ExternalStorage struct {
	// +kubebuilder:validation:Enum=pgvector
	Provider            string                   `json:"provider,omitempty"`
	ConnectionSecretRef corev1.SecretKeySelector `json:"connectionSecretRef"`
	EmbeddingDims       *int32                   `json:"embeddingDims,omitempty"`
	Collection          string                   `json:"collection,omitempty"`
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
	TokenBudget  *int32 `json:"tokenBudget,omitempty"`
	HardEventCap *int32 `json:"hardEventCap,omitempty"`
}

// MediumTerm is the summary of the turns that have left the window.
type MediumTerm struct {
	Enabled           *bool  `json:"enabled,omitempty"`
	CompactionTrigger *int32 `json:"compactionTrigger,omitempty"`
	CompactionTarget  *int32 `json:"compactionTarget,omitempty"`
	DigestRetention   *int32 `json:"digestRetention,omitempty"`
	SystemPrompt      string `json:"systemPrompt,omitempty"`
}

// LongTerm is the facts that are extracted from them.
type LongTerm struct {
	Enabled        *bool    `json:"enabled,omitempty"`
	DefaultTopK    *int32   `json:"defaultTopK,omitempty"`
	ScoreThreshold *float64 `json:"scoreThreshold,omitempty"`
	Rerank         *bool    `json:"rerank,omitempty"`
	// +optional
	Extraction Extraction `json:"extraction,omitzero"`
}

// Extraction tunes the background work.
type Extraction struct {
	Concurrency  *int32 `json:"concurrency,omitempty"`
	MaxRetries   *int32 `json:"maxRetries,omitempty"`
	SystemPrompt string `json:"systemPrompt,omitempty"`
}
