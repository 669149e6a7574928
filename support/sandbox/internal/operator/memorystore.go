package operator

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/operator/api"
)

var readScopes = []string{"session", "agent", "user"}

func (o *operator) planMemoryStore(ctx context.Context, owner api.Resource) (plan, error) {
	spec, name := owner.(*api.MemoryStore).Spec, "memorystore-"+owner.GetName()
	var model api.ModelAPI
	for _, role := range [][2]string{{"embedding", spec.Models.Embedding.ModelAPI}, {"summarization", spec.Models.Summarization.ModelAPI}} {
		if err := o.read(ctx, owner.GetNamespace(), role[1], &model); apierrors.IsNotFound(err) {
			return plan{}, hold(api.Pending, "%s ModelAPI %q not found", role[0], role[1])
		} else if err != nil {
			return plan{}, err
		} else if !model.Status.Ready {
			return plan{}, hold(api.Pending, "%s ModelAPI %q is not ready", role[0], role[1])
		}
	}
	env := storeEnvironment(spec, model.Status.Endpoint)
	env.setTelemetry(owner, name, spec.Telemetry)
	container := overridden(server("memory", MemoryImage+o.Tag, 8080, "/readyz", "/healthz", env), spec.Container)

	if spec.Storage.Type == "external" {
		p := plan{pod: corev1.PodSpec{Containers: []corev1.Container{container}}, replicas: ptr.Deref(spec.Replicas, 2)}
		if p.replicas > 1 {
			p.more = []client.Object{&policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: policyv1.PodDisruptionBudgetSpec{
				MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"memorystore": owner.GetName()}},
			}}}
		}
		return p, nil
	}
	size, err := resource.ParseQuantity(cmp.Or(spec.Storage.Local.PersistentVolume.Size, "5Gi"))
	if err != nil {
		return plan{}, hold(api.Failed, "persistentVolume.size: %v", err)
	}
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name + "-data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data/memory"}}
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
	return plan{more: []client.Object{claim}, pod: corev1.PodSpec{
		Containers: []corev1.Container{container}, Volumes: []corev1.Volume{{Name: "data", VolumeSource: source}},
	}}, nil
}

func storeEnvironment(spec api.MemoryStoreSpec, modelEndpoint string) (env environment) {
	set := func(name, value string) { env.set("KAOS_MEMORY_"+name, value) }
	set("STORAGE_TYPE", spec.Storage.Type)
	if external := spec.Storage.External; spec.Storage.Type == "external" {
		env = append(env, corev1.EnvVar{Name: "KAOS_MEMORY_EXTERNAL_DSN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &external.ConnectionSecretRef}})
		set("EXTERNAL_DIMS", optional(external.EmbeddingDims))
		set("EXTERNAL_COLLECTION", external.Collection)
	} else {
		set("LOCAL_PATH", "/data/memory")
		set("LOCAL_COLLECTION", spec.Storage.Local.Collection)
	}
	set("MODEL_BASE_URL", modelEndpoint+"/v1")
	set("SUMMARIZATION_MODEL", spec.Models.Summarization.Model)
	set("EMBEDDING_MODEL", spec.Models.Embedding.Model)
	set("TOKEN_BUDGET", optional(spec.ShortTerm.TokenBudget))
	set("HARD_EVENT_CAP", optional(spec.ShortTerm.HardEventCap))
	set("ROLLING_SUMMARY", optional(spec.MediumTerm.Enabled))
	set("COMPACTION_TRIGGER", optional(spec.MediumTerm.CompactionTrigger))
	set("COMPACTION_TARGET", optional(spec.MediumTerm.CompactionTarget))
	set("DIGEST_RETENTION", optional(spec.MediumTerm.DigestRetention))
	set("SUMMARIZATION_SYSTEM_PROMPT", spec.MediumTerm.SystemPrompt)
	set("LONG_TERM_ENABLED", optional(spec.LongTerm.Enabled))
	set("DEFAULT_TOP_K", optional(spec.LongTerm.DefaultTopK))
	set("SCORE_THRESHOLD", optional(spec.LongTerm.ScoreThreshold))
	set("RERANK", optional(spec.LongTerm.Rerank))
	set("EXTRACTION_CONCURRENCY", optional(spec.LongTerm.Extraction.Concurrency))
	set("EXTRACTION_MAX_RETRIES", optional(spec.LongTerm.Extraction.MaxRetries))
	set("EXTRACTION_SYSTEM_PROMPT", spec.LongTerm.Extraction.SystemPrompt)
	set("DEFAULT_FAILURE_MODE", spec.DefaultFailureMode)
	set("REQUEST_CONCURRENCY", optional(spec.RequestConcurrency))
	env.set("LOG_LEVEL", "INFO")
	return env
}

// bindStore gives an agent its store. A new agent waits for it, and a running one falls back to its own memory.
// The stand-in takes x-principal on trust, so it allows the scope "user" with no user authentication.
func (o *operator) bindStore(ctx context.Context, agent *api.Agent, env *environment, p *plan) error {
	memory := agent.Spec.Config.Memory
	if memory.MemoryStore == "" {
		env.set("MEMORY_MAX_READ_SCOPE", memory.MaxReadScope)
		return nil
	}
	var store api.MemoryStore
	err := o.read(ctx, agent.Namespace, memory.MemoryStore, &store)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	scope := cmp.Or(memory.MaxReadScope, store.Spec.MaxReadScope, "session")
	condition := metav1.Condition{Type: "MemoryDegraded", Status: metav1.ConditionFalse, Reason: "MemoryHealthy"}
	switch isNew := agent.Status.Deployment == nil; {
	case err == nil && slices.Index(readScopes, scope) > slices.Index(readScopes, store.Spec.MaxReadScope):
		return hold(api.Failed, "maxReadScope %q exceeds that of MemoryStore %s", scope, store.Name)
	case store.Status.Ready:
		env.set("MEMORY_STORE_ENDPOINT", store.Status.Endpoint)
	case isNew && err != nil:
		return hold(api.Waiting, "MemoryStore %s not found", memory.MemoryStore)
	case isNew:
		return hold(api.Waiting, "MemoryStore %s is not ready", memory.MemoryStore)
	default:
		condition.Status, condition.Reason = metav1.ConditionTrue, "MemoryStoreNotReady"
	}
	env.set("MEMORY_MAX_READ_SCOPE", scope)
	env.set("MEMORY_TOOLS", memory.Tools)
	env.set("MEMORY_FAILURE_MODE", memory.FailureMode)
	env.set("MEMORY_SHORT_TERM_TOKEN_BUDGET", optional(memory.ClientParams.TokenBudget))
	env.set("MEMORY_ROLLING_SUMMARY", optional(memory.ClientParams.RollingSummary))
	p.linked["memorystore"], p.conditions = memory.MemoryStore, []metav1.Condition{condition}
	return nil
}
