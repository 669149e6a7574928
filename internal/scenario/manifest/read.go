package manifest

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

var looksLikeAnObject = regexp.MustCompile(`(?im)apiVersion|^kind:`)

var listsAgents = regexp.MustCompile(`(?m)^agents:`)

// isLock is true for a scenario's lock, whose tools and instructions may speak of an apiVersion.
func isLock(content []byte) bool { return listsAgents.Match(content) && !beginsAnObject.Match(content) }

// A Reader reads manifests.
type Reader struct {
	// Read has every file and folder that it has looked at.
	Read []string

	generated int
}

// Path reads a file, a folder or a kustomization.
func (r *Reader) Path(path string) (objects []Object, err error) {
	if isKustomization(path) {
		path = filepath.Dir(path)
	}
	r.Read = append(r.Read, path)
	if hasKustomization(path) {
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
		if err == nil && (named || looksLikeAnObject.Match(content) && !isLock(content)) {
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
