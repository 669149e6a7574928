package settings

import (
	"cmp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
)

// A Setting is one variable and its flag.
type Setting struct {
	Variable string
	// Value names what it takes, and is "" for a switch.
	Value string
	Help  string

	read func(*Settings, string) error
}

// Flag is the setting's name on the command line, without the dashes.
func (s Setting) Flag() string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(s.Variable, "E2E_"), "_", "-"))
}

// All lists every setting. docs/settings.md is checked against it.
var All = []Setting{
	{"E2E_TARGET", "NAME", "sandbox or cluster", into(func(s *Settings) *bool { return &s.Cluster }, isCluster)},
	{"GATEWAY_URL", "URL", "the gateway, with its path prefix if it has one", into(func(s *Settings) *string { return &s.Gateway.URL }, httpURL)},
	{"OPERATOR_MANAGED_EXTERNALLY", "", "never install or remove the operator", into(func(s *Settings) *bool { return &s.OperatorExternal }, onOrOff)},
	{"HELM_VALUES_FILE", "FILE", "values for the operator's chart", into(func(s *Settings) *string { return &s.HelmValues }, file)},
	{"E2E_CHART", "CHART", "a KAOS chart, as a path or a reference", into(func(s *Settings) *string { return &s.Chart }, pathOrReference)},
	{"E2E_KAOS", "VERSION", "a release of KAOS: its chart, operator and runtime", into(func(s *Settings) *string { return &s.KAOS }, release)},
	{"E2E_CHART_REPOSITORY", "URL", "a mirror of KAOS's chart repository", into(func(s *Settings) *string { return &s.ChartRepository }, httpURL)},
	{"E2E_CONTEXT", "NAME", "the kubeconfig's context", into(func(s *Settings) *string { return &s.Context }, text)},
	{"E2E_NAMESPACE", "NAME", "use this existing namespace, and create none", into(func(s *Settings) *string { return &s.Namespace }, namespace)},
	{"E2E_OVERLAY", "FILE", "patches for everything that the suite applies", into(func(s *Settings) *string { return &s.Overlay }, file)},
	{"E2E_OWN_FIXTURES", "", "make no calls between namespaces, at the cost of more pods", into(func(s *Settings) *bool { return &s.OwnFixtures }, onOrOff)},
	{"E2E_GATEWAY_CA", "FILE", "the CA of an HTTPS gateway, as PEM", into(func(s *Settings) *string { return &s.Gateway.CAFile }, file)},
	{"E2E_GATEWAY_HOST", "NAME", "the gateway's Host header and TLS name", into(func(s *Settings) *string { return &s.Gateway.Host }, text)},
	{"E2E_GATEWAY_TOKEN_FILE", "FILE", "a bearer token for the gateway", into(func(s *Settings) *string { return &s.Gateway.TokenFile }, file)},
	{"E2E_ISOLATION", "KIND", "what closes pods in: containers, processes or none", into(func(s *Settings) *Isolation { return &s.Isolation }, isolation)},

	{
		"E2E_AGENT_PACKAGE", "PACKAGE", "sandbox: the agent runtime, as a pip requirement or a folder",
		into(func(s *Settings) *string { return &s.AgentPackage }, pathOrReference),
	},
	{
		"E2E_OPERATOR", "SOURCE", "sandbox: the real operator, as a binary, an image archive or an image reference",
		into(func(s *Settings) *string { return &s.Operator }, pathOrReference),
	},
	{
		"E2E_PYTHON_STRING", "PATH", "sandbox: KAOS's own python-string runner, as its server.py or that file's folder",
		into(func(s *Settings) *string { return &s.PythonString }, serverFile),
	},
	{"E2E_IMAGE_MAP", "FILE", "sandbox: how images run as local processes", into(func(s *Settings) *string { return &s.ImageMap }, file)},
	{"E2E_OLLAMA_MODELS", "FOLDER", "sandbox: an Ollama model store", into(func(s *Settings) *string { return &s.OllamaModels }, folder)},
	{"E2E_DEFECT", "NAME", "sandbox: inject this defect", into(func(s *Settings) *string { return &s.Defect }, text)},

	{
		"E2E_JUDGE_URL", "URL", "an OpenAI-compatible API, for a scenario's judge; E2E_JUDGE_KEY has its key",
		into(func(s *Settings) *string { return &s.JudgeURL }, judgeURL),
	},
	{"E2E_JUDGE_MODEL", "NAME", "the judge's model", into(func(s *Settings) *string { return &s.JudgeModel }, text)},

	{"E2E_REQUIRE", "NAMES", "capabilities whose absence is a failure", readRequired},
	{"E2E_KNOWN_FAILURES", "FILE", "your own known-failure list", into(func(s *Settings) *string { return &s.KnownFailures }, file)},
	{"E2E_VERSIONS", "LIST", "versions that image tags do not give, as in agent=0.8.4", readVersions},
	{"E2E_EXAMPLES", "FOLDER", "example pages to run in place of the manual's", into(func(s *Settings) *string { return &s.Examples }, folder)},
	{"E2E_ARTIFACTS", "FOLDER", "the output folder (default artifacts)", func(s *Settings, value string) error {
		s.Artifacts = checkout.Path(cmp.Or(value, "artifacts"))
		return nil
	}},
	{"E2E_KEEP", "", "keep what failed specs created", into(func(s *Settings) *bool { return &s.Keep }, onOrOff)},
	{"E2E_TIMEOUT_SCALE", "FACTOR", "multiplies every time limit", into(func(s *Settings) *float64 { return &s.TimeoutScale }, scale)},
	{"E2E_CACHE", "FOLDER", "the tool cache", into(func(s *Settings) *string { return &s.Cache }, place)},
}

func into[T any](field func(*Settings) *T, parse func(string) (T, error)) func(*Settings, string) error {
	return func(s *Settings, value string) (err error) {
		*field(s), err = parse(value)
		return err
	}
}
