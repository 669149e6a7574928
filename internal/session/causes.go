package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// findCauses asks the cluster for what a red spec could not see: a fixture that broke under it, and the operator's own errors.
func (s *Session) findCauses(ctx context.Context, result *verdict.Result) {
	ctx, cancel := context.WithTimeout(ctx, s.Info.Limits.Call)
	defer cancel()
	if cause := s.RecorderLoss(ctx); cause != "" && result.Outcome == report.Broken {
		result.Outcome = report.SetUpFailed
		result.Failure.Cause = cause
		result.Spec = s.Rules().Spec(*result)
	}
	if !mayBeTheOperators(result.Spec) {
		return
	}
	var workloads []cluster.Ref
	for _, app := range append([]*deploy.App{s.Common, s.Shared}, s.apps...) {
		workloads = append(workloads, app.Workloads()...)
	}
	if logged := s.Info.OperatorErrors(ctx, s.Namespace.Client, workloads); logged != "" {
		result.Failure.Warnings = strings.TrimSpace(result.Failure.Warnings + "\nThe operator's errors:\n" + logged)
	}
}

// mayBeTheOperators is true for a failure that lies in what the operator makes.
func mayBeTheOperators(spec report.Spec) bool {
	layer := spec.Failure.Layer
	return layer == failure.InOperator || layer == failure.InRoute || slices.Contains(spec.Labels, verdict.AboutPrefix+component.Operator)
}

// networkHint is for a run whose recording model has failed to reach another pod. Otherwise it is "".
func (s *Session) networkHint() string {
	switch {
	case s.Unreached != nil && s.Info.OperatorPolicies.Unseen:
		hint := fmt.Sprintf("%v. With its authorization on, KAOS admits only the gateway and the operator to a pod. The suite lets its own pods through "+
			"if it may list, create and patch NetworkPolicies, as the Role of `kaos-acceptance role` allows.", s.Unreached)
		return strings.TrimSpace(hint + " " + s.namespacesHint())
	case s.namespacesHint() != "":
		return fmt.Sprintf("%v. %s", s.Walled, s.namespacesHint())
	}
	return ""
}

func (s *Session) namespacesHint() string {
	if s.Walled == nil || !s.Common.ForAllProcesses {
		return ""
	}
	return "If the cluster forbids calls between namespaces, set E2E_OWN_FIXTURES=1."
}
