package cluster

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func agentAmong(objects ...client.Object) Ref {
	return Ref{Kind: Agent, Namespace: "here", Name: "a", client: &Client{Client: fake.NewClientBuilder().WithObjects(objects...).Build()}}
}

func waitingPod(template string, age time.Duration, reason, message string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "here", Name: template, CreationTimestamp: metav1.NewTime(time.Now().Add(-age)),
			Labels: map[string]string{"agent": "a", appsv1.DefaultDeploymentUniqueLabelKey: template},
		},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}},
		}}},
	}
}

func TestOnlyARefusalThatStandsIsHopeless(t *testing.T) {
	g := NewWithT(t)
	for message, hopeless := range map[string]bool{
		`pods "a" is forbidden: violates PodSecurity "restricted:latest"`:                      true,
		`pods "a" is forbidden: failed quota: team: must specify limits.cpu`:                   true,
		`admission webhook "policy.example" denied the request: no team label`:                 true,
		`Pod "a" is invalid: spec.containers[0].image: Required value`:                         true,
		`pods "a" is forbidden: exceeded quota: team, requested: pods=1`:                       false,
		`pods "a" is forbidden: error looking up service account here/late: not found`:         false,
		`Internal error occurred: failed calling webhook "policy.example": connection refused`: false,
	} {
		deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "here", Name: "agent-a"}}
		deployment.Status.Conditions = []appsv1.DeploymentCondition{{Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Message: message}}
		trouble := agentAmong(deployment, waitingPod("old", time.Hour, "", "")).Trouble(t.Context())
		g.Expect(trouble).To(MatchError(ContainSubstring(message)))
		g.Expect(IsHopeless(trouble)).To(Equal(hopeless), message)

		deployment.Generation, deployment.ResourceVersion = 2, ""
		g.Expect(agentAmong(deployment).Trouble(t.Context())).To(Succeed(), "after an edit that the cluster has yet to see")
	}
}

func TestOnlyAWaitThatLastsIsHopeless(t *testing.T) {
	g := NewWithT(t)
	for waiting, hopeless := range map[[2]string]bool{
		{"ErrImagePull", "rpc error: code = NotFound desc = failed to pull and unpack image"}:   true,
		{"CreateContainerConfigError", "container has runAsNonRoot and image will run as root"}: true,
		{"InvalidImageName", "invalid reference format"}:                                        true,
		{"ErrImagePull", "rpc error: code = Unknown desc = 429 Too Many Requests"}:              false,
		{"CreateContainerConfigError", `secret "late" not found`}:                               false,
	} {
		stuck := waitingPod("old", time.Hour, waiting[0], waiting[1])
		trouble := agentAmong(stuck.DeepCopy()).Trouble(t.Context())
		g.Expect(trouble).To(MatchError(ContainSubstring(waiting[1])))
		g.Expect(IsHopeless(trouble)).To(Equal(hopeless), waiting[1])
		g.Expect(agentAmong(stuck, waitingPod("new", 0, "", "")).Trouble(t.Context())).To(Succeed(), "while a rollout replaces it")
	}
}

func TestAKnownCrashNamesItsFix(t *testing.T) {
	for log, fix := range map[string]string{
		`"error": "failed to start metrics server: failed to create listener: listen tcp :8080: bind: address already in use"`: "Stop the other sandbox",
		"File \"kaos_memory/stores.py\", line 9\nsqlite3.OperationalError: unable to open database file":                       "fsGroup",
		"PermissionError: [Errno 13] Permission denied: '/data/memory/chroma'":                                                 "fsGroup",
		"ConnectionError: HTTPSConnectionPool(host='openaipublic.blob.core.windows.net', port=443)":                            "TIKTOKEN_CACHE_DIR",
		"UnsafeMasterKeyError: no key": "defaultImages.litellm",
	} {
		NewWithT(t).Expect(fixFor(log)).To(ContainSubstring(fix), log)
	}
	NewWithT(t).Expect(fixFor("PermissionError: [Errno 13] Permission denied: '/etc/mine'")).To(BeEmpty())
}
