// Package settings reads and checks the environment variables that configure a run.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// Settings has a field for each variable in docs/settings.md. Paths are absolute.
type Settings struct {
	// Cluster is false when the run starts a sandbox of its own.
	Cluster          bool
	Context          string
	Namespace        string
	Gateway          gateway.Config
	OperatorExternal bool
	Chart            string
	HelmValues       string

	ImageMap     string
	AgentPackage string
	OllamaModels string
	Defect       string

	Required      []capability.Name
	KnownFailures string
	Versions      map[string]string
	Examples      string
	Artifacts     string
	Keep          bool
	TimeoutScale  float64

	// Given holds the variables that are set, as they were written.
	Given map[string]string
	// Unknown names those that look like a setting and are none. Another tool may own them.
	Unknown []string
}

var readElsewhere = []string{"E2E_CACHE", "E2E_WORKDIR", "E2E_OWNER_PIDS"}

// Load reads the environment. With an error, which names every bad variable, the good fields are still set.
func Load() (Settings, error) {
	r := reader{values: map[string]string{}}
	s := Settings{
		Context:   r.get("E2E_CONTEXT"),
		Namespace: r.namespace("E2E_NAMESPACE"),
		Gateway: gateway.Config{
			URL: r.url("GATEWAY_URL"), Host: r.get("E2E_GATEWAY_HOST"),
			CAFile: r.file("E2E_GATEWAY_CA"), TokenFile: r.file("E2E_GATEWAY_TOKEN_FILE"),
		},
		OperatorExternal: r.flag("OPERATOR_MANAGED_EXTERNALLY"),
		Chart:            r.pathOrReference("E2E_CHART"),
		HelmValues:       r.file("HELM_VALUES_FILE"),
		ImageMap:         r.file("E2E_IMAGE_MAP"),
		AgentPackage:     r.pathOrReference("E2E_AGENT_PACKAGE"),
		OllamaModels:     r.folder("E2E_OLLAMA_MODELS"),
		Defect:           r.get("E2E_DEFECT"),
		Required:         r.capabilities("E2E_REQUIRE"),
		KnownFailures:    r.file("E2E_KNOWN_FAILURES"),
		Versions:         r.versions("E2E_VERSIONS"),
		Examples:         r.folder("E2E_EXAMPLES"),
		Artifacts:        checkout.Path(cmp.Or(r.get("E2E_ARTIFACTS"), "artifacts")),
		Keep:             r.flag("E2E_KEEP"),
		TimeoutScale:     r.scale("E2E_TIMEOUT_SCALE"),
	}
	switch target := r.get("E2E_TARGET"); target {
	case "":
		s.Cluster = r.get("GATEWAY_URL") != "" || s.OperatorExternal || r.get("HELM_VALUES_FILE") != ""
	case "cluster", "sandbox":
		s.Cluster = target == "cluster"
	default:
		r.reject("E2E_TARGET", "%q is no target; use sandbox or cluster", target)
	}
	s.Unknown, s.Given = r.unread(), r.values
	maps.DeleteFunc(s.Given, func(_, value string) bool { return value == "" })
	return s, errors.Join(r.problems...)
}

type reader struct {
	values   map[string]string
	problems []error
}

func (r *reader) get(name string) string {
	r.values[name] = strings.TrimSpace(os.Getenv(name))
	return r.values[name]
}

// unread lists the E2E_ variables that are set, and that neither Load nor another package reads.
func (r *reader) unread() (names []string) {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if _, read := r.values[name]; !read && value != "" && strings.HasPrefix(name, "E2E_") && !slices.Contains(readElsewhere, name) {
			names = append(names, name)
		}
	}
	return names
}

func (r *reader) list(name string) []string {
	return strings.FieldsFunc(r.get(name), func(r rune) bool { return r == ',' || r == ' ' })
}

func (r *reader) reject(name, format string, args ...any) {
	r.problems = append(r.problems, fmt.Errorf(name+": "+format, args...))
}

func (r *reader) flag(name string) bool {
	set, err := strconv.ParseBool(cmp.Or(r.get(name), "0"))
	if err != nil {
		r.reject(name, "%q is neither on nor off; use 1 or 0", r.get(name))
	}
	return set
}

func (r *reader) scale(name string) float64 {
	scale, err := strconv.ParseFloat(cmp.Or(r.get(name), "1"), 64)
	if err != nil || math.IsNaN(scale) || scale <= 0 || scale > 1000 {
		r.reject(name, "%q is no factor; use a number above 0 and up to 1000, such as 2.5", r.get(name))
		return 1
	}
	return scale
}

// url never repeats its value, which may hold a password.
func (r *reader) url(name string) string {
	switch parsed, err := url.Parse(r.get(name)); {
	case r.get(name) == "":
	case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "":
		r.reject(name, "not an http or https URL; use one such as http://localhost:8888")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		r.reject(name, "give no credentials, query or fragment; a token goes in E2E_GATEWAY_TOKEN_FILE")
	default:
		return r.get(name)
	}
	return ""
}

func (r *reader) namespace(name string) string {
	if value := r.get(name); value != "" && validation.IsDNS1123Label(value) != nil {
		r.reject(name, "%q is no namespace name; use lower-case letters, digits and hyphens", value)
	}
	return r.get(name)
}

func (r *reader) file(name string) string { return r.path(name, "file", false) }

func (r *reader) folder(name string) string { return r.path(name, "folder", true) }

func (r *reader) path(name, kind string, isDir bool) string {
	path := checkout.Path(r.get(name))
	switch info, err := os.Stat(path); {
	case path == "":
	case err != nil:
		r.reject(name, "there is no %s at %s; a relative path starts at %s", kind, path, checkout.Root())
	case info.IsDir() != isDir:
		r.reject(name, "%s exists, but is no %s; name a %[2]s", path, kind)
	default:
		return path
	}
	return ""
}

// pathOrReference resolves a value that is on disk or looks like a path, and passes on any other.
func (r *reader) pathOrReference(name string) string {
	value := r.get(name)
	if _, err := os.Stat(checkout.Path(value)); err == nil {
		return checkout.Path(value)
	}
	if strings.IndexAny(value, "./~-") == 0 {
		r.reject(name, "there is nothing at %s; a relative path starts at %s", checkout.Path(value), checkout.Root())
	}
	return value
}

func (r *reader) capabilities(name string) (names []capability.Name) {
	for _, word := range r.list(name) {
		if !slices.Contains(capability.All, capability.Name(word)) {
			r.reject(name, "%q is no capability; choose from %v", word, capability.All)
		}
		names = append(names, capability.Name(word))
	}
	return names
}

func (r *reader) versions(name string) map[string]string {
	versions := map[string]string{}
	for _, pair := range r.list(name) {
		part, version, _ := strings.Cut(pair, "=")
		if _, err := semver.NewVersion(version); err != nil || !slices.Contains(component.OfKAOS, part) {
			r.reject(name, "%q is not like agent=0.8.4; the components are %v", pair, component.OfKAOS)
		}
		versions[part] = strings.TrimPrefix(version, "v")
	}
	return versions
}
