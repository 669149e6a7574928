// Package job does a run inside the cluster, as a Job, and brings its reports back.
package job

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/lock"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
)

const (
	inputFolder = "/input"
	inputFile   = "request.gz"
	artifacts   = "/tmp/artifacts"
	// variablePrefix begins the Secret's key for a variable.
	variablePrefix = "env-"
)

// A Job is one run, checked and ready to be sent.
type Job struct {
	run.Request
	Image, Version string

	scenarios []*format.Scenario
	patches   overlay.Overlay
	// files are those that the settings name, and variables the secrets of the user's shell.
	files, variables map[string][]byte
	// sentObjects are those of each scenario file's manifests that the pod gets whole.
	sentObjects map[string][]fields
}

// An input is what the Job's pod is given.
type input struct {
	run.Request
	Version string
}

// New checks what it can outside the cluster. Its error is bad input.
func New(r run.Request, image, version string) (*Job, error) {
	j := &Job{Request: r, Image: image, Version: version, files: map[string][]byte{}, variables: map[string][]byte{}}
	s := r.Settings
	_, err := run.List(r)
	if image == "" {
		err = errors.Join(err, errors.New("--image must name the suite's image, as the cluster pulls it; make image builds one"))
	}
	unobeyed := target.SandboxOptions(s, nil).Fingerprints()
	delete(unobeyed, "E2E_ISOLATION") // a cluster obeys one kind
	for _, name := range []string{"E2E_CHART", "E2E_CHART_REPOSITORY", "HELM_VALUES_FILE", "E2E_DEFECT", "E2E_EXAMPLES"} {
		if s.Given[name] != "" {
			unobeyed[name] = ""
		}
	}
	if len(unobeyed) > 0 || !s.Cluster {
		err = errors.Join(err, fmt.Errorf("a Job tests the KAOS that is on the cluster, and has no other program; unset E2E_TARGET and %v",
			slices.Sorted(maps.Keys(unobeyed))))
	}
	err = errors.Join(err, s.Isolation.CheckOnCluster())
	if options, hasScenarios := r.Source.(scenario.Options); hasScenarios {
		err = errors.Join(err, options.CheckClusterHosts())
	}
	for _, address := range []string{s.Gateway.URL, s.JudgeURL} {
		if parsed, _ := url.Parse(address); parsed != nil && (parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()) {
			err = errors.Join(err, fmt.Errorf("%s is this machine's, and a pod cannot reach it; unset it, or name an address inside the cluster", address))
		}
	}
	if err != nil {
		return nil, run.BadInput(err)
	}
	if err := j.gather(); err != nil {
		return nil, run.BadInput(err)
	}
	at, _ := j.lay(func(part string) (string, error) { return nameOf(cluster.NewRunID()) + "-" + part, nil })
	if _, err := j.secretData(at); err != nil { // before any namespace is made
		return nil, err
	}
	return j, nil
}

func (j *Job) gather() (problems error) {
	s := &j.Settings
	j.patches, problems = overlay.Load(s.Overlay)
	files := map[string]*string{"known-failures": &s.KnownFailures, "overlay": &s.Overlay, "ca": &s.Gateway.CAFile, "token": &s.Gateway.TokenFile}
	for name, file := range files {
		if *file != "" {
			content, err := textfile.Read(*file, corev1.MaxSecretSize)
			problems = errors.Join(problems, err)
			j.files[name] = content
			*file = path.Join(inputFolder, name)
		}
	}
	options, hasScenarios := j.Source.(scenario.Options)
	if !hasScenarios {
		return problems
	}
	names := []string{settings.JudgeKey}
	j.sentObjects = map[string][]fields{}
	scenarios, err := options.Load(session.New(session.Input{Settings: *s}, nil))
	for _, loaded := range scenarios {
		packed, objects, packErr := withoutSkippedSecrets(loaded)
		j.sentObjects[loaded.File()] = objects
		if loaded.Lock != "" {
			stored, _ := lock.Open(loaded, false) // Load has checked it
			packed.Lock = stored.Text
		}
		problems = errors.Join(problems, packErr)
		options.Packed = append(options.Packed, packed)
		for _, keys := range loaded.Secrets {
			for _, secret := range keys {
				names = append(names, secret.Env)
			}
		}
	}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			j.variables[name] = []byte(value)
		}
	}
	j.scenarios, j.Source = scenarios, options
	return errors.Join(problems, err)
}

// packed is the pod's input, for a run in these namespaces.
func (j *Job) packed(at places) ([]byte, error) {
	in := input{j.Request, j.Version}
	s := &in.Settings
	s.Namespace = at.specs
	s.OperatorExternal = true
	s.Artifacts = artifacts
	s.Context, s.Cache = "", "" // they are this machine's
	if options, hasScenarios := in.Source.(scenario.Options); hasScenarios {
		options.Vacant = at.scenarios
		in.Source = options
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	err := errors.Join(gob.NewEncoder(zipped).Encode(in), zipped.Close())
	return out.Bytes(), err
}

// secretData is all that the Job's Secret holds. The API server limits the sum of its values.
func (j *Job) secretData(at places) (map[string][]byte, error) {
	request, err := j.packed(at)
	if err != nil {
		return nil, err
	}
	data := map[string][]byte{inputFile: request}
	maps.Copy(data, j.files)
	for name, value := range j.variables {
		data[variablePrefix+name] = value
	}
	total, sizes := 0, []string{}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		total += len(data[key])
		sizes = append(sizes, fmt.Sprintf("%s %d", key, len(data[key])))
	}
	if total > corev1.MaxSecretSize {
		return nil, run.BadInput(fmt.Errorf("the Job's input has %d bytes, and a Secret holds 1 MiB: %s; %s has the scenarios with their manifests. "+
			"Run those in several Jobs, or shorten the files", total, strings.Join(sizes, ", "), inputFile))
	}
	return data, nil
}
