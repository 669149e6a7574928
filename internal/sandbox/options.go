package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Options choose the sandbox's parts. The zero value gives the defaults.
type Options struct {
	// KAOS is a release. It gives the agent runtime, and has the image of a chart's operator pulled, unless other options name those.
	KAOS string
	// AgentPackage is the agent runtime, as a pip requirement or an absolute folder.
	AgentPackage string
	// Operator runs in place of a chart's operator image. It is a binary, an image archive or an image reference.
	Operator string
	// PythonString is the server.py of KAOS's own python-string runner.
	PythonString string
	// ImageMap is a file that is laid over the built-in image map.
	ImageMap string
	// OllamaModels is an Ollama model store. With it, Hosted ModelAPIs run.
	OllamaModels string
	// NoOperator leaves out the stand-in operator, its CRDs and its Gateway.
	NoOperator bool
	// Isolation is "" for the strongest kind that works.
	Isolation settings.Isolation
	// TimeoutScale stretches the time limits and the pods' probes. 0 is 1.
	TimeoutScale float64
	// Next, if set, is what Upgrade goes to.
	Next *Next
	// TraceDir, if set, gets a file for each pod of KAOS's Python code, with the lines that it runs.
	TraceDir string
	// GoCoverDir, if set, is every pod's GOCOVERDIR, for an operator that was built with -cover.
	GoCoverDir string
	// Progress hears of first-use installation.
	Progress io.Writer
}

// agentPackage is "" for the pinned runtime.
func (o Options) agentPackage() string {
	if o.AgentPackage == "" && o.KAOS != "" {
		return tools.Runtime + "==" + o.KAOS
	}
	return o.AgentPackage
}

// Fingerprints gives, for each setting that is set, a text that changes with its value and with
// the files that it names. Left out is what a sandbox that is up can reload.
func (o Options) Fingerprints() map[string]string {
	prints := map[string]string{}
	for name, value := range map[string]string{"E2E_AGENT_PACKAGE": o.AgentPackage, "E2E_IMAGE_MAP": o.ImageMap, "E2E_OPERATOR": o.Operator} {
		content := value
		if name == "E2E_AGENT_PACKAGE" && packagesIn(value) != nil {
			content = filepath.Join(value, "pyproject.toml")
		} else if name == "E2E_OPERATOR" && oci.IsBinary(value) {
			content = "a binary"
		}
		if value != "" {
			prints[name] = redact.Text(value) + " (" + tools.Digest(content) + ")"
		}
	}
	for name, value := range map[string]string{
		"E2E_OLLAMA_MODELS": o.OllamaModels, "E2E_KAOS": o.KAOS, "E2E_PYTHON_STRING": o.PythonString, "E2E_ISOLATION": string(o.Isolation),
	} {
		if value != "" {
			prints[name] = value
		}
	}
	return prints
}

// Check reads the files that the options name, and starts nothing.
func (o Options) Check() error {
	mapped, err := loadImageMap(o.ImageMap)
	for setting, word := range map[[2]string]string{
		{"E2E_OPERATOR", o.Operator}: "operator", {"E2E_PYTHON_STRING", o.PythonString}: "python-string", {"E2E_AGENT_PACKAGE", o.AgentPackage}: "kaos-agent",
	} {
		if setting[1] != "" && slices.ContainsFunc(mapped, func(image images.Image) bool {
			return (image.Command != nil || image.Archive != "") && strings.HasSuffix(images.Repository(image.Match), word)
		}) {
			err = errors.Join(err, fmt.Errorf("%s and E2E_IMAGE_MAP both say how the %s runs; keep one", setting[0], word))
		}
	}
	if problem := oci.Check(o.Operator); o.Operator != "" && problem != nil {
		err = errors.Join(err, fmt.Errorf("E2E_OPERATOR: %w", problem))
	}
	return err
}

func (o Options) limits() timeouts.Limits { return timeouts.OnSandbox(cmp.Or(o.TimeoutScale, 1)) }
