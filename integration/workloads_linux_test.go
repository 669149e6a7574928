package integration

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// withWorkloads writes a scenario of examples/tool with more manifests, whose images are mapped to shell scripts.
func (u user) withWorkloads(name string, scripts map[string]string, manifests ...string) {
	var images []string
	for image, script := range scripts {
		images = append(images, fmt.Sprintf("{match: registry.example/%s, command: [/bin/sh, -c, %q]}", image, script))
	}
	u.write("tool/"+name+".yaml", strings.Join(manifests, "\n---\n"))
	u.write("tool/"+name+".scenario.yaml", fmt.Sprintf(`{version: 1, name: %s, manifests: [manifests.yaml, %[1]s.yaml], images: [%s],
  cases: [{name: answers, turns: [{to: shop, user: Hi, model: {shop: [{say: Hi}]}}]}]}`, name, strings.Join(images, ", ")))
}

// workload gives a manifest whose image has its name. All have the same labels, as a chart's often do.
func workload(kind, name, spec, container string) string {
	version := "apps/v1"
	selector := "selector: {matchLabels: {app: shop}},"
	restart := "Always"
	if kind == "Job" {
		version = "batch/v1"
		selector = ""
		restart = "Never"
	}
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s %s template: {metadata: {labels: {app: shop}},
  spec: {restartPolicy: %s, containers: [{%s name: main, image: "registry.example/%[3]s:1"}]}}}}`,
		version, kind, name, spec, selector, restart, container)
}

const idles = "exec sleep 600"

func TestAScenarioWaitsForItsOwnWorkloads(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool")
	// Each of the last two fails until the agent, which starts after them, answers.
	const agent = `env: [{name: AGENT, value: "http://agent-shop:8000"}],`
	const asksAgent = `curl -fsS -m 5 "$AGENT/health"`
	scripts := map[string]string{"db": idles, "migrate": "echo migrated", "seed": asksAgent, "front": asksAgent + " && " + idles}
	u.withWorkloads("green", scripts,
		workload("StatefulSet", "db", "serviceName: db,", ""),
		workload("Job", "migrate", "ttlSecondsAfterFinished: 0,", ""),
		workload("Job", "suspended", "suspend: true,", ""),
		workload("Deployment", "scaled-down", "replicas: 0,", ""),
		workload("Job", "seed", "backoffLimit: 0,", agent),
		workload("Deployment", "front", "", agent),
	)
	u.Expect(u.suite("test", "tool/green.scenario.yaml").succeeds()).To(ContainSubstring("Job/migrate stays after it has finished"))
}

func TestAWorkloadThatDoesNotComeUpBlocksItsScenario(t *testing.T) {
	t.Parallel()
	u := onSharedSandbox(t)
	u.copyOf("examples/tool", "tool")
	db := workload("StatefulSet", "db", "serviceName: db,", "")
	migrate := workload("Job", "migrate", "", "")
	u.withWorkloads("migration", map[string]string{"db": idles, "migrate": "echo no such column; exit 3"}, db, migrate)
	u.withWorkloads("database", map[string]string{"db": "echo no data folder; exit 4"}, db)
	u.withWorkloads("daemon", map[string]string{"logs": idles}, workload("DaemonSet", "logs", "", ""))

	output := u.suite("test", "tool/migration.scenario.yaml", "tool/database.scenario.yaml", "tool/daemon.scenario.yaml").fails()
	u.Expect(u.result().Count(report.Blocked, "")).To(Equal(3), output)
	u.Expect(u.spec("daemon answers").Failure.Observed).To(ContainSubstring("skip: [DaemonSet/logs]"))
	u.Expect(u.spec("database answers").Failure.Observed).To(MatchRegexp(`(?s)StatefulSet/db: .*status 4.*no data folder`))
	migration := u.spec("migration answers")
	u.Expect(migration.Failure.Cause).To(HaveSuffix("does not come up: Job/migrate"))
	u.Expect(migration.Failure.Observed).To(MatchRegexp(`(?s)failed 2 times.*status 3.*no such column`))
	var logs []string
	u.Expect(migration.Files).To(ContainElement(MatchRegexp(`/job-migrate/.*\.main\.log$`), &logs))
	u.Expect(u.shell("cat " + filepath.Join("artifacts", logs[0]))).To(Equal("no such column"))
}
