package target

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

var ours = []cluster.Ref{{Kind: cluster.Agent, Namespace: "run-1", Name: "agent-5"}}

func zapLine(level, namespace, name, problem string) string {
	const line = "2026-01-01T00:00:00Z\t%s\tit went wrong\t{\"controller\": \"agent\", \"namespace\": %q, \"name\": %q, \"error\": %q}"
	return fmt.Sprintf(line, level, namespace, name, problem)
}

func TestWhichOfTheOperatorsLinesAFailureShows(t *testing.T) {
	const forbidden = `routes "x" is forbidden`
	for name, c := range map[string]struct{ line, want string }{
		"zap's text":            {zapLine("ERROR", "run-1", "agent-5", forbidden), forbidden},
		"zap's JSON":            {`{"level":"error","namespace":"run-1","name":"agent-5","error":"no image"}`, "no image"},
		"slog":                  {`time=now level=ERROR msg="Reconciler error" namespace=run-1 name=agent-5 err="no image"`, "no image"},
		"klog, about all":       {"E0101 00:00:00.000000 1 reflector.go:1] services is forbidden", "services is forbidden"},
		"a panic":               {"panic: runtime error: index out of range", "panic: runtime error: index out of range"},
		"no error":              {zapLine("INFO", "run-1", "agent-5", forbidden), ""},
		"another namespace's":   {zapLine("ERROR", "run-12", "agent-5", forbidden), ""},
		"a longer name's":       {zapLine("ERROR", "run-1", "agent-55", forbidden), ""},
		"a lost race":           {zapLine("ERROR", "run-1", "agent-5", "the object has been modified; try again"), ""},
		"a hiccup, about none":  {"E0101 00:00:00.000000 1 leaderelection.go:1] connection reset", ""},
		"a line of a backtrace": {"\t/go/pkg/mod/runtime/panic.go:1", ""},
	} {
		NewWithT(t).Expect(strings.Join(errorsIn(c.line+"\n", ours), "\n")).To(Equal(c.want), name)
	}
}

func TestOnlyTheOperatorsLastErrorsAreShownAndEachOnce(t *testing.T) {
	var log strings.Builder
	for _, problem := range strings.Fields("a b c d e f c f") {
		fmt.Fprintln(&log, zapLine("ERROR", "run-1", "agent-5", problem))
	}
	NewWithT(t).Expect(errorsIn(log.String(), ours)).To(HaveExactElements("b", "d", "e", "c", "f"))
}

func TestTheChartsOtherDeploymentsAreNotTheOperator(t *testing.T) {
	for _, c := range []struct {
		label, container, image string
		want                    bool
	}{
		{chartName, "manager", "registry.example/fork:1", true},
		{"renamed", "manager", "axsauze/kaos-operator:1", true},
		{chartName, "opa", "openpolicyagent/opa:1", false},
		{"cert-manager", "manager", "cert-manager:1", false},
	} {
		var deployment appsv1.Deployment
		deployment.Labels = map[string]string{chartLabel: c.label}
		deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: c.container, Image: c.image}}
		NewWithT(t).Expect(isOperator(deployment)).To(Equal(c.want), "%+v", c)
	}
}
