package session

import (
	"context"
	"errors"

	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

// Release is the chart that the operator is from, on a target that has capability.Chart.
func (s *Session) Release() *target.Release {
	release := target.NewRelease(s.Settings, s.Info.Access, nil, s.Console)
	release.Limits = s.Info.Limits
	return release
}

// lacksChartUpgrades looks as late as it can, since other values would change every workload of the operator's.
func (s *Session) lacksChartUpgrades(ctx context.Context) (reason string, err error) {
	if s.Target == nil { // Ginkgo runs such a spec in the first process, once the others have ended
		return "", errors.New("a spec that needs " + string(capability.ChartUpgrades) + " must be Serial")
	}
	if s.Settings.Keep && s.anyEvidence() {
		reason = "E2E_KEEP holds the objects of a failed spec"
	} else if reason, err = s.Target.OtherUse(ctx); err != nil {
		return "", err
	}
	s.Info.Missing[capability.ChartUpgrades] = reason
	return reason, nil
}
