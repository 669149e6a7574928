// Package upgrade checks that what runs on KAOS survives its upgrade. One half deploys and records, and the other checks and removes.
package upgrade

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

const (
	stateVersion  = 1
	maxStateBytes = 64 << 20
)

// State is what the first half leaves for the second. It holds no field's value, and so no secret.
type State struct {
	Version    int            `json:"version"`
	Run        string         `json:"run"`
	Components component.List `json:"components"`
	// Fact is what the MemoryStore was told.
	Fact string `json:"fact,omitempty"`
	// Groups has the built-in set first, and then each scenario's objects.
	Groups []Group `json:"groups"`
	// Ended is true once the second half has removed everything.
	Ended bool `json:"ended,omitempty"`
}

// A Group is the objects of one namespace.
type Group struct {
	// Scenario is its file, from the state's folder.
	Scenario  string       `json:"scenario,omitempty"`
	Namespace cluster.Mark `json:"namespace"`
	Objects   []Object     `json:"objects"`
}

// An Object is one that was applied. Only KAOS's kinds have the last four fields.
type Object struct {
	// Role is its name in the manifest.
	Role       string    `json:"role"`
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Name       string    `json:"name"`
	UID        types.UID `json:"uid,omitempty"`
	// Fields has a digest of each value in its spec, by path.
	Fields map[string]string `json:"fields,omitempty"`
	// Pods has each of its pods as "uid/restarts".
	Pods   []string `json:"pods,omitempty"`
	Hidden bool     `json:"hidden,omitempty"`
}

// ReadState opens a state file of this or any earlier format.
func ReadState(path string) (state State, err error) {
	text, err := textfile.Read(path, maxStateBytes)
	if err != nil {
		return state, fmt.Errorf("%w; name the file that upgrade before wrote", err)
	}
	switch err := json.Unmarshal(text, &state); {
	case state.Version > stateVersion:
		return state, fmt.Errorf("%s has format %d, and this release reads up to %d; use a newer release", path, state.Version, stateVersion)
	case err != nil || state.Version < 1 || state.Run == "" || len(state.Groups) == 0:
		return state, errors.Join(fmt.Errorf("%s is no state of an upgrade; name the file that upgrade before wrote", path), err)
	}
	return state, nil
}

// checkFree refuses to write over anything but the state of an upgrade that has ended.
func checkFree(path string) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		trial := unique.Text(path + ".draft")
		return errors.Join(textfile.Write(trial, nil), os.Remove(trial))
	} else if state, err := ReadState(path); err != nil {
		return fmt.Errorf("%s exists, and is no state of an upgrade; name a new file", path)
	} else if !state.Ended {
		return fmt.Errorf("%s is the state of an upgrade whose objects still run; end it with upgrade after, or name a new file", path)
	}
	return nil
}

func (s State) write(path string) error { return textfile.WriteJSON(path, s) }

// Name gives the name in the cluster of an object of the built-in set, or "".
func (s State) Name(role string) string { return s.Groups[0].find(role).Name }

func (g Group) find(role string) Object {
	if i := slices.IndexFunc(g.Objects, func(o Object) bool { return o.Role == role }); i >= 0 {
		return g.Objects[i]
	}
	return Object{}
}

func (g Group) scenarioFile(statePath string) string {
	if filepath.IsAbs(g.Scenario) {
		return g.Scenario
	}
	return filepath.Join(filepath.Dir(statePath), g.Scenario)
}

// stubs are enough to find the objects again.
func (g Group) stubs() (objects []*unstructured.Unstructured) {
	for _, o := range g.Objects {
		objects = append(objects, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": map[string]any{"name": o.Name},
			"spec": map[string]any{"agentNetwork": map[string]any{"expose": !o.Hidden}},
		}})
	}
	return objects
}

// observe fills in what the cluster holds of a workload.
func (o Object) observe(ctx context.Context, namespace *cluster.Namespace) (Object, error) {
	ref := namespace.Existing(o.Kind, o.Name)
	live, err := ref.Object(ctx)
	if err != nil {
		return o, err
	}
	expose, set, _ := unstructured.NestedBool(live.Object, "spec", "agentNetwork", "expose")
	o.UID, o.Fields, o.Pods, o.Hidden = live.GetUID(), map[string]string{}, nil, set && !expose
	digestFields(o.Fields, string(o.UID), "spec", live.Object["spec"])
	pods, err := ref.Pods(ctx)
	for _, pod := range pods {
		restarts := 0
		for _, status := range pod.Status.ContainerStatuses {
			restarts += int(status.RestartCount)
		}
		o.Pods = append(o.Pods, fmt.Sprint(pod.UID, "/", restarts))
	}
	slices.Sort(o.Pods)
	return o, err
}

func digestFields(into map[string]string, salt, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			digestFields(into, salt, path+"."+key, inner)
		}
	case []any:
		for i, inner := range value {
			digestFields(into, salt, fmt.Sprintf("%s[%d]", path, i), inner)
		}
	default:
		into[path] = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %T %[2]v", salt, value)))
	}
}

// lostIn lists the fields that are gone or changed. A new one, such as a default, is no loss.
func (o Object) lostIn(now Object) (lost []string) {
	for _, path := range slices.Sorted(maps.Keys(o.Fields)) {
		if digest, kept := now.Fields[path]; !kept {
			lost = append(lost, fmt.Sprintf("%s %s has lost %s", o.Kind, o.Name, path))
		} else if digest != o.Fields[path] {
			lost = append(lost, fmt.Sprintf("%s %s has another value in %s", o.Kind, o.Name, path))
		}
	}
	return lost
}

// upgradedTo reports whether a part of the target has another version now. The suite brings the kaos command itself.
func (s State) upgradedTo(now component.List) bool {
	return slices.ContainsFunc(s.Components, func(was component.Component) bool {
		is, found := now.Find(was.Name)
		return found && was.Name != component.CLI && is.Version != was.Version && is.Version != component.Unknown && was.Version != component.Unknown
	})
}
