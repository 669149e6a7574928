package operator

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

func (o *operator) planMemoryStore(ctx context.Context, owner api.Resource) (plan, error) {
	spec, name := owner.(*api.MemoryStore).Spec, "memorystore-"+owner.GetName()
	var endpoint string // the summarization model's serves both
	for _, role := range [][2]string{{"summarization", spec.Models.Summarization.ModelAPI}, {"embedding", spec.Models.Embedding.ModelAPI}} {
		var model api.ModelAPI
		if err := o.read(ctx, owner.GetNamespace(), role[1], &model); apierrors.IsNotFound(err) {
			return plan{}, hold(api.Pending, "%s ModelAPI %q not found", role[0], role[1])
		} else if err != nil {
			return plan{}, err
		} else if !model.Status.Ready {
			return plan{}, hold(api.Pending, "%s ModelAPI %q is not ready", role[0], role[1])
		}
		endpoint = cmp.Or(endpoint, model.Status.Endpoint)
	}
	env := storeEnvironment(spec, endpoint)
	env.setTelemetry(owner.GetNamespace(), name, spec.Telemetry)
	container := server("memory", MemoryImage+o.Tag, 8080, check{"/readyz", 5, 10, 5, 3}, check{"/healthz", 10, 15, 5, 3}, append(env, spec.Container.Env...))
	meta := metav1.ObjectMeta{Name: name, Namespace: owner.GetNamespace(), Labels: map[string]string{"app": "memorystore", "memorystore": owner.GetName()}}
	budget := []client.Object{&policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
	}}}
	p := plan{override: patchOf(spec.Container), replicas: 1, unwanted: budget}

	if spec.Storage.Type == "external" {
		if p.replicas = ptr.Deref(spec.Replicas, 2); p.replicas > 1 {
			p.more, p.unwanted = budget, nil
		}
		p.pod.Containers = []corev1.Container{container}
		return p, nil
	}
	size, err := resource.ParseQuantity(cmp.Or(spec.Storage.Local.PersistentVolume.Size, "5Gi"))
	if err != nil {
		return plan{}, hold(api.Failed, "persistentVolume.size: %v", err)
	}
	meta.Name += "-data"
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}}
	container.VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data/memory"}}
	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
	p.more, p.pod = []client.Object{claim}, corev1.PodSpec{Containers: []corev1.Container{container}, Volumes: []corev1.Volume{{Name: "data", VolumeSource: source}}}
	return p, nil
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
	return env
}
