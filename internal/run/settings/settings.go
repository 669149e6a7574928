// Package settings reads and checks the variables that configure a run. Each is also a flag.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Settings has a field for each variable in docs/settings.md. Paths are absolute.
type Settings struct {
	// Cluster is false when the run starts a sandbox of its own.
	Cluster bool
	// Kubeconfig is set for a sandbox that the caller owns. Otherwise kubectl's rules find one.
	Kubeconfig       string
	Context          string
	Namespace        string
	Gateway          gateway.Config
	OperatorExternal bool
	Chart            string
	KAOS             string
	ChartRepository  string
	HelmValues       string
	Overlay          string
	OwnFixtures      bool
	// Isolation is "" for the strongest kind that works.
	Isolation Isolation

	ImageMap     string
	AgentPackage string
	Operator     string
	PythonString string
	OllamaModels string
	Defect       string

	JudgeURL, JudgeModel string

	Required      []capability.Name
	KnownFailures string
	Versions      map[string]string
	Examples      string
	Artifacts     string
	Cache         string
	Keep          bool
	TimeoutScale  float64

	// Visit names an Agent in Namespace, for a run that only talks to what is deployed there and writes nothing.
	Visit string

	// Given holds the variables that are set, as they were written.
	Given map[string]string
	// Unknown names those that look like a setting and are none. Another tool may own them.
	Unknown []string
	// Unused explains each setting that the others leave without effect.
	Unused []string
}

// NamesChart is true if the operator is to come from a chart, and so is not the sandbox's stand-in.
func (s Settings) NamesChart() bool { return s.Chart+s.KAOS+s.Operator != "" }

// NeedOwnSandbox refuses a cluster, for a command that starts and changes a sandbox itself.
func (s Settings) NeedOwnSandbox() error {
	if s.Cluster {
		return errors.New("this command starts a sandbox of its own; set E2E_TARGET=sandbox, or unset GATEWAY_URL and OPERATOR_MANAGED_EXTERNALLY")
	}
	return nil
}

// Limits are the time limits until the target is open. One that turns out to be a sandbox then gets a sandbox's.
func (s Settings) Limits() timeouts.Limits {
	if s.Cluster {
		return timeouts.OnCluster(s.TimeoutScale)
	}
	return timeouts.OnSandbox(s.TimeoutScale)
}

// JudgeKey is the variable with the judge's API key. It is no flag and no field, so that it reaches no file and no list of processes.
const JudgeKey = "E2E_JUDGE_KEY"

// ownPrefix starts the variables by which the suite's processes talk to each other.
const ownPrefix = "E2E_INTERNAL_"

// Load reads the environment. With an error, which names every bad variable, the good fields are still set.
func Load() (Settings, error) { return From(os.Getenv) }

// With reads the settings again, with some variables changed.
func (s Settings) With(variables map[string]string) (Settings, error) {
	all := s.Variables()
	maps.Copy(all, variables)
	return From(func(name string) string { return all[name] })
}

// Variables gives all that the settings were read from.
func (s Settings) Variables() map[string]string {
	all := map[string]string{"E2E_CACHE": s.Cache}
	maps.Copy(all, s.Given)
	return all
}

// impliesCluster chooses the target where E2E_TARGET does not.
func (s Settings) impliesCluster() bool {
	if s.Given["GATEWAY_URL"] != "" || s.OperatorExternal {
		return true
	}
	// A chart's values serve both targets, so a setting that only a sandbox can obey decides.
	needsSandbox := s.Operator+s.AgentPackage+s.PythonString+s.ImageMap+s.OllamaModels != ""
	return s.Given["HELM_VALUES_FILE"] != "" && !needsSandbox
}

// From is Load for variables that a function gives.
func From(lookup func(variable string) string) (s Settings, problems error) {
	s.Given = map[string]string{}
	for _, setting := range All {
		value := strings.TrimSpace(lookup(setting.Variable))
		if value != "" && setting.Variable != "E2E_CACHE" {
			s.Given[setting.Variable] = value
		}
		if err := setting.read(&s, value); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s: %w", setting.Variable, err))
		}
	}
	if s.Given["E2E_TARGET"] == "" {
		s.Cluster = s.impliesCluster()
		for _, name := range []string{"E2E_CONTEXT", "E2E_GATEWAY_CA", "E2E_GATEWAY_HOST", "E2E_GATEWAY_TOKEN_FILE"} {
			if !s.Cluster && s.Given[name] != "" {
				problems = errors.Join(problems, fmt.Errorf("%s: it is for a cluster, and this run would start a sandbox; set E2E_TARGET to cluster or sandbox", name))
			}
		}
	}
	if (s.Given["E2E_JUDGE_URL"] == "") != (s.JudgeModel == "") {
		problems = errors.Join(problems, errors.New("E2E_JUDGE_URL and E2E_JUDGE_MODEL name the judge together; set both"))
	}
	if s.ChartRepository != "" && (s.Chart != "" || !s.Cluster && !s.NamesChart()) {
		s.Unused = append(s.Unused, "E2E_CHART_REPOSITORY has no effect, since this run installs no published chart")
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		read := name == JudgeKey || name == "E2E_WORKDIR" || name == "E2E_OWNER_PIDS" || strings.HasPrefix(name, ownPrefix) ||
			slices.ContainsFunc(All, func(setting Setting) bool { return setting.Variable == name })
		if strings.HasPrefix(name, "E2E_") && strings.TrimSpace(value) != "" && !read {
			s.Unknown = append(s.Unknown, name)
		}
	}
	return s, problems
}
