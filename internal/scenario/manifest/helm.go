package manifest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// renderLimit is for Helm to be installed and to render a chart, on this machine whatever the target.
const renderLimit = 15 * time.Minute

const chartFile = "Chart.yaml"

var (
	notInAName    = regexp.MustCompile(`[^a-z0-9]+`)
	stableVersion = regexp.MustCompile(`^v\d+$`)
)

// A Chart is a Helm chart on disk, with what it is installed with.
type Chart struct {
	Chart, Release, Namespace string
	Values                    []string
	// KubeVersion replaces the version in the chart's .Capabilities, and APIVersions add to its list.
	KubeVersion string   `yaml:"kubeVersion"`
	APIVersions []string `yaml:"apiVersions"`
}

// IsChart is true for a chart's folder.
func IsChart(path string) bool { return has(path, chartFile) }

// servedAPIs lists what a cluster with KAOS serves, as .Capabilities.APIVersions has it. With no cluster, Helm knows no kind and no CRD.
var servedAPIs = sync.OnceValue(func() (apis []string) {
	add := func(groupVersion string, names ...string) {
		apis = append(apis, groupVersion)
		for _, kind := range names {
			apis = append(apis, groupVersion+"/"+kind)
		}
	}
	add(kinds.Group+"/"+kinds.Version, kinds.Names()...)
	add(kinds.Group+"/"+kinds.Version, "AccessGrant")
	add("gateway.networking.k8s.io/v1", "GatewayClass", "Gateway", "HTTPRoute", "GRPCRoute")
	add("apiextensions.k8s.io/v1", "CustomResourceDefinition")
	for gvk := range scheme.Scheme.AllKnownTypes() {
		typed, _ := scheme.Scheme.New(gvk) // it is known
		if _, isResource := typed.(metav1.Object); isResource && stableVersion.MatchString(gvk.Version) {
			add(gvk.GroupVersion().String(), gvk.Kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
})

func installHelm(ctx context.Context) (program string, err error) {
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return "", err
	}
	prefix, err := cache.Install(ctx, "helm")
	return prefix.Bin("helm"), err
}

// Chart has Helm render a chart.
func (r *Reader) Chart(c Chart) ([]Object, error) {
	r.Read = slices.Concat(r.Read, c.Values, []string{c.Chart})
	for _, path := range append([]string{c.Chart}, c.Values...) {
		files, err := FilesUnder(path)
		if err := cmp.Or(err, yamlfile.CheckAliasesIn(files...)); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), renderLimit)
	defer cancel()
	helm, err := installHelm(ctx)
	if err != nil {
		return nil, err
	}
	content, err := supervisor.Output(ctx, exec.Command(helm, c.arguments()...))
	if err != nil {
		return nil, err
	}
	return r.decode(c.Chart, content, false)
}

func (c Chart) arguments() []string {
	chart, _ := filepath.Abs(c.Chart) // which Helm cannot take for a flag or a repository
	name := strings.Trim(notInAName.ReplaceAllString(strings.ToLower(filepath.Base(chart)), "-"), "-")
	args := []string{
		"template", chart,
		"--namespace=" + cmp.Or(c.Namespace, relocate.Unnamed),
		"--name-template=" + cmp.Or(c.Release, name, "release"),
		"--kube-version=" + cmp.Or(c.KubeVersion, tools.KubernetesVersion()),
		"--api-versions=" + strings.Join(slices.Concat(servedAPIs(), c.APIVersions), ","),
	}
	for _, path := range c.Values {
		args = append(args, "--values="+path)
	}
	return args
}
