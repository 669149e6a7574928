package format

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
)

// maxIncludes counts a file each time that it is included.
const maxIncludes = 100

// pathsInAFile says where a file has paths. A * is each item of a list.
var pathsInAFile = []string{
	"manifests.*", "manifests.*.chart", "manifests.*.values.*", "images.*.archive", "images.*.dir", "images.*.reads.*", "lock",
}

// A topKey is a top-level key with its value, and the file that has it.
type topKey struct {
	key, value *yaml.Node
	source     yamlfile.Source
}

// An inclusion reads the files that a scenario includes. It names them by their paths from the scenario's folder.
type inclusion struct {
	*Scenario
	count int
}

// include adds the keys that the scenario takes from other files.
func (s *Scenario) include() error {
	if child(s.Source.Root, "include") == nil {
		return nil
	}
	packed := s.Packed.Included
	s.Packed.Included = map[string]string{}
	maps.Copy(s.Packed.Included, packed)

	keys, err := (&inclusion{Scenario: s}).keysOf(s.Source, []string{filepath.Base(s.File())})
	if err != nil {
		return err
	}
	s.origins = map[string]yamlfile.Source{}
	for _, name := range sortedKeys(keys) {
		if top := keys[name]; child(s.Source.Root, name) == nil {
			s.Source.Root.Content = append(s.Source.Root.Content, top.key, top.value)
			s.origins[name] = top.source
		}
	}
	return nil
}

// keysOf gives a file's own keys over those that it includes, of which a later file's win. chain has the files that led to it, and itself.
func (in *inclusion) keysOf(source yamlfile.Source, chain []string) (map[string]topKey, error) {
	keys := map[string]topKey{}
	folder := filepath.Dir(chain[len(chain)-1])
	for i, item := range itemsOf(child(source.Root, "include")) {
		if item.Kind != yaml.ScalarNode || item.Value == "" { // the schema says what is wrong
			continue
		}
		file := pathFrom(folder, item.Value)
		in.count++
		if slices.Contains(chain, file) {
			return nil, fmt.Errorf("%s: %s would include itself", source.Position("include", i), item.Value)
		}
		if in.count > maxIncludes {
			return nil, fmt.Errorf("%s: a scenario may include %d files", source.Position("include", i), maxIncludes)
		}
		text, err := in.read(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Position("include", i), err)
		}
		included, err := parseIncluded(in.Path(file), text)
		if err != nil {
			return nil, err
		}
		movePaths(included.Root, filepath.Dir(file))
		its, err := in.keysOf(included, append(slices.Clone(chain), file))
		if err != nil {
			return nil, err
		}
		maps.Copy(keys, its)
	}
	for pair := range slices.Chunk(source.Root.Content, 2) {
		keys[pair[0].Value] = topKey{pair[0], pair[1], source}
	}
	return keys, nil
}

func (in *inclusion) read(file string) ([]byte, error) {
	in.Read = append(in.Read, in.Path(file))
	if text, isPacked := in.Packed.Included[file]; isPacked {
		return []byte(text), nil
	}
	text, err := textfile.Read(in.Path(file), textfile.MaxBytes)
	if err == nil {
		in.Packed.Included[file] = string(text)
	}
	return text, err
}

// parseIncluded drops a file's cases, and checks the rest by itself so that each mistake has that file's name.
func parseIncluded(name string, text []byte) (yamlfile.Source, error) {
	source, err := yamlfile.Decode(name, text, &yaml.Node{})
	if err != nil {
		return source, err
	}
	if source.Document == nil || source.Root.Kind != yaml.MappingNode {
		return source, fmt.Errorf("%s has no keys of a scenario, such as manifests or stubs", name)
	}
	if source.Root, err = expand(source.Root); err != nil {
		return source, source.Describe(err)
	}
	removeKey(source.Root, "cases")
	content, _ := reading{lenient: true}.value(source.Root)
	redact.AddFields([]byte(JSON(content)))
	for _, mistake := range includedSchema().Check(content) {
		err = errors.Join(err, fmt.Errorf("%s: %s", source.Position(mistake.Path...), mistake.Text))
	}
	if err != nil {
		return source, err
	}
	if err := source.Root.Decode(&Scenario{}); err != nil {
		return source, source.Describe(err)
	}
	return source, nil
}

// movePaths makes the paths of a file in another folder start at the scenario's.
func movePaths(root *yaml.Node, folder string) {
	if folder == "." {
		return
	}
	for _, image := range itemsOf(child(root, "images")) {
		command := itemsOf(child(image, "command"))
		if command == nil {
			continue
		}
		if child(image, "dir") == nil {
			image.Content = append(image.Content, nodeOf("dir"), nodeOf("."))
		}
		if program := command[0]; strings.Contains(program.Value, "/") { // any other is looked up in PATH
			program.SetString(pathFrom(folder, program.Value))
			if !strings.Contains(program.Value, "/") {
				program.SetString("./" + program.Value)
			}
		}
	}
	for _, place := range pathsInAFile {
		for _, node := range scalarsAt(root, strings.Split(place, ".")) {
			node.SetString(pathFrom(folder, node.Value))
		}
	}
}

func pathFrom(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func scalarsAt(node *yaml.Node, place []string) (found []*yaml.Node) {
	switch {
	case node == nil:
	case len(place) == 0 && node.Kind == yaml.ScalarNode:
		found = append(found, node)
	case len(place) == 0:
	case place[0] == "*":
		for _, item := range itemsOf(node) {
			found = append(found, scalarsAt(item, place[1:])...)
		}
	default:
		found = scalarsAt(child(node, place[0]), place[1:])
	}
	return found
}

// itemsOf is nil for anything but a list.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

func removeKey(mapping *yaml.Node, key string) {
	if at := slices.Index(mapping.Content, child(mapping, key)); at > 0 {
		mapping.Content = slices.Delete(mapping.Content, at-1, at+1)
	}
}
