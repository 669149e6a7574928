package scenario

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// podless are the kinds whose controllers the sandbox does not run.
var podless = []schema.GroupKind{{Group: "apps", Kind: "DaemonSet"}, {Group: "batch", Kind: "CronJob"}, {Kind: "ReplicationController"}}

// refusePodless names the workloads that would get no pod, in silence.
func refusePodless(run *session.Session, layout *proxy.Layout) error {
	var keys []string
	for _, o := range layout.Copy.Objects {
		if run.Info.Sandbox != nil && slices.Contains(podless, o.GroupVersionKind().GroupKind()) {
			keys = append(keys, o.Key())
		}
	}
	if keys == nil {
		return nil
	}
	names := strings.Join(keys, ", ")
	return &failure.Failure{
		Cause:    "the sandbox would start no pod for " + names,
		Expected: "only Deployments, StatefulSets, ReplicaSets, Pods and Jobs",
		Observed: fmt.Sprintf("the manifests have %s; add skip: [%[1]s] to the scenario, or run it on a cluster", names),
		Layer:    failure.InCluster,
	}
}
