package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// renderLimit is for Helm to be installed and to render a chart, on this machine whatever the target.
const renderLimit = 15 * time.Minute

const chartFile = "Chart.yaml"

var (
	looksLikeAnObject = regexp.MustCompile(`(?im)apiVersion|^kind:`)
	notInAName        = regexp.MustCompile(`[^a-z0-9]+`)
)

// A Reader reads manifests.
type Reader struct {
	// Read has every file and folder that it has looked at.
	Read []string

	generated int
}

// A Chart is a Helm chart on disk, with what it is installed with.
type Chart struct {
	Chart, Release, Namespace string
	Values                    []string
}

// IsChart is true for a chart's folder.
func IsChart(path string) bool { return has(path, chartFile) }

func isKustomization(file string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(file))
}

// Path reads a file, a folder or a kustomization.
func (r *Reader) Path(path string) (objects []Object, err error) {
	if isKustomization(path) {
		path = filepath.Dir(path)
	}
	r.Read = append(r.Read, path)
	if slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool { return has(path, name) }) {
		return r.kustomize(path)
	}
	files, err := FilesUnder(path)
	if err != nil {
		return nil, err
	}
	var built []string
	for _, file := range files {
		if isKustomization(file) || filepath.Base(file) == chartFile {
			built = append(built, filepath.Dir(file))
		}
	}
	if built != nil {
		return nil, fmt.Errorf("%s holds kustomizations or charts, which are built one at a time; name one of: %s", path, strings.Join(built, ", "))
	}
	for _, file := range files {
		named := file == filepath.Clean(path)
		if !named && (IsScenario(file) || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))) {
			continue
		}
		content, err := textfile.Read(file, textfile.MaxBytes)
		var more []Object
		if err == nil && (named || looksLikeAnObject.Match(content)) {
			more, err = r.decode(file, content, true)
		}
		if objects = append(objects, more...); err != nil {
			return nil, err
		}
	}
	if objects == nil {
		err = fmt.Errorf("%s has no Kubernetes object", path)
	}
	return objects, err
}

// notingFiles tells a Reader of a kustomization's bases, which may lie anywhere.
type notingFiles struct {
	filesys.FileSystem
	reader *Reader
}

func (n notingFiles) ReadFile(path string) ([]byte, error) {
	n.reader.Read = append(n.reader.Read, path)
	content, err := n.FileSystem.ReadFile(path)
	return content, cmp.Or(err, yamlfile.CheckAliases(path, content))
}

func (r *Reader) kustomize(path string) ([]Object, error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(notingFiles{filesys.MakeFsOnDisk(), r}, path)
	if err != nil {
		return nil, fmt.Errorf("kustomize: %w", err)
	}
	content, err := built.AsYaml()
	if err != nil {
		return nil, err
	}
	return r.decode(path, content, false)
}

// Chart has Helm render a chart.
func (r *Reader) Chart(c Chart) ([]Object, error) {
	r.Read = slices.Concat(r.Read, c.Values, []string{c.Chart})
	chart, _ := filepath.Abs(c.Chart) // which Helm cannot take for a flag or a repository
	name := strings.Trim(notInAName.ReplaceAllString(strings.ToLower(filepath.Base(chart)), "-"), "-")
	args := []string{"template", "--skip-tests", "--namespace=" + cmp.Or(c.Namespace, relocate.Unnamed), "--name-template=" + cmp.Or(c.Release, name, "release"), chart}
	for _, path := range append([]string{c.Chart}, c.Values...) {
		if files, err := FilesUnder(path); err != nil {
			return nil, err
		} else if err := yamlfile.CheckAliasesIn(files...); err != nil {
			return nil, err
		} else if path != c.Chart {
			args = append(args, "--values="+path)
		}
	}
	cache, err := tools.Open(os.Stderr)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), renderLimit)
	defer cancel()
	helm, err := cache.Install(ctx, "helm")
	if err != nil {
		return nil, err
	}
	content, err := supervisor.Output(ctx, exec.Command(helm.Bin("helm"), args...))
	if err != nil {
		return nil, err
	}
	return r.decode(c.Chart, content, false)
}

// Unpack reads a List of the objects that a path has given before.
func Unpack(path string, list []byte) ([]Object, error) { return new(Reader).decode(path, list, false) }

func (r *Reader) decode(file string, content []byte, written bool) (objects []Object, err error) {
	sources, err := yamlfile.Documents(file, content)
	if err != nil {
		return nil, err
	}
	documents, err := cluster.Decode(yamlfile.Clean(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i, document := range documents {
		source, items := yamlfile.Source{Name: file}, 0
		if written && len(sources) == len(documents) {
			source = sources[i]
		}
		add := func(item runtime.Object) error {
			o := Object{item.(*unstructured.Unstructured), source}
			if document.IsList() && source.Root != nil {
				o.source.Root, _ = source.Find("items", items)
				items++
			}
			if o.GetName() == "" && o.GetGenerateName() != "" { // it is applied once, to a new namespace
				r.generated++
				o.SetName(fmt.Sprint(o.GetGenerateName(), r.generated))
			}
			if o.GetKind() == "" || o.GetName() == "" || o.GetAPIVersion() == "" {
				return fmt.Errorf("%s: document %d lacks apiVersion, kind or metadata.name; list only Kubernetes manifests", o.Position(), i+1)
			}
			objects = append(objects, o)
			return nil
		}
		if document.IsList() {
			err = errors.Join(err, document.EachListItem(add))
		} else {
			err = errors.Join(err, add(document))
		}
	}
	return objects, err
}
