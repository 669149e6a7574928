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
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

const localStoragePath = "/data/memory"

func (o *operator) planMemoryStore(ctx context.Context, owner api.Resource) (plan, error) {
	spec := owner.(*api.MemoryStore).Spec
	summarization, err := o.storeModel(ctx, owner.GetNamespace(), "summarization", spec.Models.Summarization.ModelAPI)
	if err != nil {
		return plan{}, err
	}
	embedding, err := o.storeModel(ctx, owner.GetNamespace(), "embedding", spec.Models.Embedding.ModelAPI)
	if err != nil {
		return plan{}, err
	}
	meta := metav1.ObjectMeta{
		Name:      "memorystore-" + owner.GetName(),
		Namespace: owner.GetNamespace(),
		Labels:    map[string]string{"app": "memorystore", "memorystore": owner.GetName()},
	}

	endpoint := cmp.Or(summarization.Status.Endpoint, embedding.Status.Endpoint) // one serves both models
	env := storeVariables(spec, endpoint)
	env.setTelemetry(meta.Namespace, meta.Name, spec.Telemetry)
	env = append(env, spec.Container.Env...)
	container := server{
		name:      "memory",
		image:     MemoryImage + o.Tag,
		port:      8080,
		readiness: probe{path: "/readyz", delay: 5, period: 10, timeout: 5, failures: 3},
		liveness:  probe{path: "/healthz", delay: 10, period: 15, timeout: 5, failures: 3},
		env:       env,
	}.container()
	p := plan{pod: corev1.PodSpec{Containers: []corev1.Container{container}}, override: patchOf(spec.Container)}

	if spec.Storage.Type == "external" {
		p.replicas = ptr.Deref(spec.Replicas, 2)
	} else {
		p.replicas = 1
		if err := p.addClaim(meta, spec.Storage.Local.PersistentVolume); err != nil {
			return plan{}, err
		}
	}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: meta, Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(1)),
		Selector:     &metav1.LabelSelector{MatchLabels: meta.Labels},
	}}
	if p.replicas > 1 {
		p.createOnce = append(p.createOnce, budget)
	} else {
		p.unwanted = append(p.unwanted, budget)
	}
	return p, nil
}

// storeModel reads the ModelAPI that has a role in a store, and holds the store until that is ready.
func (o *operator) storeModel(ctx context.Context, namespace, role, name string) (*api.ModelAPI, error) {
	model := &api.ModelAPI{}
	err := o.read(ctx, namespace, name, model)
	switch {
	case apierrors.IsNotFound(err):
		return nil, hold(api.Pending, "%s ModelAPI %q not found", role, name)
	case err != nil:
		return nil, err
	case !model.Status.Ready:
		return nil, hold(api.Pending, "%s ModelAPI %q is not ready", role, name)
	}
	return model, nil
}

// addClaim keeps a store's local data on a PersistentVolumeClaim.
func (p *plan) addClaim(meta metav1.ObjectMeta, volume api.PersistentVolume) error {
	size, err := resource.ParseQuantity(cmp.Or(volume.Size, "5Gi"))
	if err != nil {
		return hold(api.Failed, "persistentVolume.size: %v", err)
	}
	meta.Name += "-data"
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}}
	p.createOnce = append(p.createOnce, claim)

	source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
	p.pod.Volumes = []corev1.Volume{{Name: "data", VolumeSource: source}}
	p.pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: localStoragePath}}
	return nil
}

// storesBeside lists the MemoryStores in a changed ModelAPI's namespace.
func (o *operator) storesBeside(ctx context.Context, changed client.Object) []reconcile.Request {
	var stores api.MemoryStoreList
	_ = o.List(ctx, &stores, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy) // fails only at shutdown
	var requests []reconcile.Request
	for _, store := range stores.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&store)})
	}
	return requests
}

func storeVariables(spec api.MemoryStoreSpec, modelEndpoint string) environment {
	var env environment
	set := func(name, value string) { env.set("KAOS_MEMORY_"+name, value) }
	set("STORAGE_TYPE", spec.Storage.Type)
	if spec.Storage.Type == "external" {
		external := spec.Storage.External
		env = append(env, corev1.EnvVar{Name: "KAOS_MEMORY_EXTERNAL_DSN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &external.ConnectionSecretRef}})
		set("EXTERNAL_DIMS", optional(external.EmbeddingDims))
		set("EXTERNAL_COLLECTION", external.Collection)
	} else {
		set("LOCAL_PATH", localStoragePath)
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
