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

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/lock"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
)

const (
	inputFolder = "/input"
	inputFile   = "request.gz"
	artifacts   = "/tmp/artifacts"
	// maxInputBytes is what a Secret holds.
	maxInputBytes = 1 << 20
)

// A Job is one run, checked and ready to be sent.
type Job struct {
	run.Request
	Image, Version string

	scenarios []*format.Scenario
	patches   overlay.Overlay
	// files are those that the settings name, and variables the secrets of the user's shell.
	files, variables map[string][]byte
	// secrets names those in the manifests of each scenario's file.
	secrets map[string][]string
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
		err = errors.Join(err, fmt.Errorf("a Job tests the KAOS that is on the cluster, and has no other program; unset E2E_TARGET and %v", slices.Sorted(maps.Keys(unobeyed))))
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
	return j, run.BadInput(j.gather())
}

func (j *Job) gather() (problems error) {
	s := &j.Settings
	j.patches, problems = overlay.Load(s.Overlay)
	for name, file := range map[string]*string{"known-failures": &s.KnownFailures, "overlay": &s.Overlay, "ca": &s.Gateway.CAFile, "token": &s.Gateway.TokenFile} {
		if *file != "" {
			content, err := textfile.Read(*file, maxInputBytes)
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
	j.secrets = map[string][]string{}
	scenarios, err := options.Load(session.New(session.Input{Settings: *s}, nil))
	for _, loaded := range scenarios {
		packed, secrets, packErr := withoutSkippedSecrets(loaded)
		if loaded.Lock != "" {
			stored, _ := lock.Open(loaded, false) // Load has checked it
			packed.Lock = stored.Text
		}
		j.secrets[loaded.File()] = secrets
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
	if err := errors.Join(gob.NewEncoder(zipped).Encode(in), zipped.Close()); err != nil || out.Len() <= maxInputBytes {
		return out.Bytes(), err
	}
	return nil, run.BadInput(errors.New("the scenarios with their manifests pass the 1 MiB that a Secret holds; run them in several Jobs"))
}
