package run

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// listerRole is that of another build, which is asked for its specs.
const listerRole = "kaos-acceptance-lister"

// A listed is what that build answers.
type listed struct {
	Selection selection.Selection
	Plan      selection.Plan
	Problem   string
}

// listAnywhere is List, in whichever build has the request's specs.
func listAnywhere(ctx context.Context, r Request) (Listing, error) {
	if r.Build == "" {
		return List(r)
	}
	r.Program = checkout.Short(r.Build) // the running one may lack a spec that is to be run again
	scratch, err := os.MkdirTemp("", "kaos-list-")
	if err != nil {
		return Listing{}, err
	}
	defer os.RemoveAll(scratch)
	var question bytes.Buffer
	if err := gob.NewEncoder(&question).Encode(r); err != nil {
		return Listing{}, err
	}
	answerFile := filepath.Join(scratch, "answer") // a container's body may print
	lister := &exec.Cmd{Path: r.Build, Args: []string{listerRole, answerFile}, Stdin: &question, Env: append(os.Environ(), "E2E_WORKDIR="+checkout.Root())}
	if _, err := supervisor.Output(ctx, lister); err != nil {
		return Listing{}, fmt.Errorf("the specs cannot be listed: %w", err)
	}
	var answer listed
	packed, err := os.ReadFile(answerFile)
	if err := errors.Join(err, gob.NewDecoder(bytes.NewReader(packed)).Decode(&answer)); err != nil {
		return Listing{}, err
	}
	if answer.Problem != "" {
		return Listing{}, BadInput(errors.New(answer.Problem))
	}
	flags, err := parseGinkgoFlags(r.Ginkgo)
	return Listing{Selection: answer.Selection, plan: answer.Plan, flags: flags}, err
}

func beLister() error {
	var r Request
	if err := gob.NewDecoder(os.Stdin).Decode(&r); err != nil {
		return fmt.Errorf("this build cannot read the request of the running one, so start that again: %w", err)
	}
	tools.Folder = r.Settings.Cache
	listing, err := List(r)
	answer := listed{Selection: listing.Selection, Plan: listing.plan}
	if err != nil {
		answer.Problem = err.Error()
	}
	var packed bytes.Buffer
	if err := gob.NewEncoder(&packed).Encode(answer); err != nil {
		return err
	}
	return os.WriteFile(os.Args[1], packed.Bytes(), 0o600)
}
