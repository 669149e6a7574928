package manifest

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func isKustomization(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
}

func hasKustomization(folder string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return has(folder, name) })
}

// kustomize builds as kustomize does with --enable-helm and --load-restrictor=LoadRestrictionsNone.
func (r *Reader) kustomize(path string) ([]Object, error) {
	ctx, cancel := context.WithTimeout(context.Background(), renderLimit)
	defer cancel()
	content, err := r.build(ctx, path, types.HelmConfig{})
	if err != nil && strings.Contains(err.Error(), "--enable-helm") { // only then is Helm worth its download
		helm := types.HelmConfig{Enabled: true}
		if helm.Command, err = installHelm(ctx); err == nil {
			content, err = r.build(ctx, path, helm)
		}
	}
	switch {
	case err == nil:
		return r.decode(path, content, false)
	case strings.Contains(err.Error(), "external plugins disabled"):
		return nil, fmt.Errorf("kustomize: %w\nThe suite runs no plugin. Name an overlay without it, and give what it decrypts under secrets; "+
			"or build the kustomization yourself, and name the output", err)
	}
	return nil, fmt.Errorf("kustomize: %w", err)
}

func (r *Reader) build(ctx context.Context, path string, helm types.HelmConfig) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone // kustomize still keeps a remote base to its own files
	options.PluginConfig.HelmConfig = helm
	files := &kustomizeFiles{FileSystem: filesys.MakeFsOnDisk()}

	var content []byte
	done := make(chan error, 1)
	go func() { // kustomize takes no context
		built, err := krusty.MakeKustomizer(options).Run(files, path)
		if err == nil {
			content, err = built.AsYaml()
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("%s was not built within %s; keep a copy of each remote base and chart beside it", path, renderLimit)
	case err := <-done:
		r.Read = append(r.Read, files.read...)
		return content, err
	}
}

// kustomizeFiles notes what a kustomization is made of, which may lie anywhere.
type kustomizeFiles struct {
	filesys.FileSystem
	read []string
}

// ReadFile implements filesys.FileSystem.
func (f *kustomizeFiles) ReadFile(path string) ([]byte, error) {
	f.read = append(f.read, path)
	content, err := f.FileSystem.ReadFile(path)
	if err = cmp.Or(err, yamlfile.CheckAliases(path, content)); err != nil || !isKustomization(path) {
		return content, err
	}
	var k types.Kustomization
	if k.Unmarshal(content) != nil || len(k.HelmCharts) == 0 {
		return content, nil //nolint:nilerr // kustomize names the mistake
	}
	// Kustomize's own option for these would replace what a chart's entry says.
	for i := range k.HelmCharts {
		chart := &k.HelmCharts[i]
		chart.KubeVersion = cmp.Or(chart.KubeVersion, tools.KubernetesVersion())
		chart.ApiVersions = slices.Concat(servedAPIs(), chart.ApiVersions)
		f.read = append(f.read, chartFolder(filepath.Dir(path), k.HelmGlobals, *chart))
	}
	return yaml.Marshal(k)
}

// chartFolder is where kustomize looks for a chart, which Helm then reads by itself.
func chartFolder(root string, globals *types.HelmGlobals, chart types.HelmChart) string {
	home := types.HelmDefaultHome
	if globals != nil && globals.ChartHome != "" {
		home = globals.ChartHome
	}
	if !filepath.IsAbs(home) {
		home = filepath.Join(root, home)
	}
	if chart.Repo != "" && chart.Version != "" {
		home = filepath.Join(home, chart.Name+"-"+chart.Version)
	}
	return filepath.Join(home, chart.Name)
}
