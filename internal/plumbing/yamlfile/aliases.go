package yamlfile

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

// What a file's aliases may add once they are written out. The YAML libraries count only values, and a value can be long.
const (
	maxAliasedValues = 1_000_000
	// maxAliasedBytes is for a file of the suite's own formats. A manifest is copied many times on its way, and gets less.
	maxAliasedBytes         = 64 << 20
	maxAliasedManifestBytes = 8 << 20
)

// CheckAliases refuses a file whose aliases would take another program's memory. It leaves all other mistakes to that program.
func CheckAliases(name string, data []byte) error {
	count := aliased{maxBytes: maxAliasedManifestBytes}
	if line := count.text(data, 0); line > 0 {
		return count.refusal(name, line)
	}
	return nil
}

// CheckAliasesIn is CheckAliases for those of the files on disk that are YAML and can be read.
func CheckAliasesIn(paths ...string) (problems error) {
	for _, path := range paths {
		if data, err := textfile.Read(path, maxAliasedBytes); err == nil {
			problems = errors.Join(problems, CheckAliases(path, data))
		}
	}
	return problems
}

// aliased counts what a file's aliases add.
type aliased struct{ values, bytes, maxBytes int }

func (a *aliased) refusal(name string, line int) error {
	return fmt.Errorf("%s:%d: with its aliases written out, the file passes the limit of %d values, %d MiB or %d levels; repeat less",
		name, line, maxAliasedValues, a.maxBytes>>20, maxDepth)
}

// text gives the line at which the documents of a text pass the limits, or 0.
func (a *aliased) text(data []byte, depth int) int {
	for documents := newDecoder(data); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return 0
		}
		if line := a.written(&document, depth); line > 0 {
			return line
		}
	}
}

// written is text for a node.
func (a *aliased) written(node *yaml.Node, depth int) int {
	if node.Kind == yaml.AliasNode && !a.fits(node.Alias, 0) {
		return node.Line
	}
	// A text may be YAML itself, as a kustomization's patch and LiteLLM's configuration are.
	if strings.Contains(node.Value, "&") && strings.Contains(node.Value, "*") && depth < maxTextDepth && a.text([]byte(node.Value), depth+1) > 0 {
		return node.Line
	}
	for _, child := range node.Content {
		if line := a.written(child, depth); line > 0 {
			return line
		}
	}
	return 0
}

// maxTextDepth is for a configuration in a patch.
const maxTextDepth = 2

// fits counts one more copy of a node.
func (a *aliased) fits(node *yaml.Node, depth int) bool {
	a.values++
	a.bytes += len(node.Value)
	if a.values > maxAliasedValues || a.bytes > a.maxBytes || depth > maxDepth {
		return false
	}
	if node.Kind == yaml.AliasNode {
		return a.fits(node.Alias, depth)
	}
	for _, child := range node.Content {
		if !a.fits(child, depth+1) {
			return false
		}
	}
	return true
}
