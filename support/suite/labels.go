package suite

import (
	"context"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

// Needs decorates a spec or container. Where the target lacks one of the
// capabilities, the spec is unsupported and nothing is applied for it.
func Needs(names ...capability.Name) ginkgo.Labels { return worker.Needs(names...) }

// About decorates a spec or container whose subject is a component that may be a stand-in.
func About(component string) ginkgo.Labels { return ginkgo.Labels{verdict.AboutPrefix + component} }

// Has reports whether the target has a capability.
func Has(ctx context.Context, name capability.Name) bool { return worker.Has(ctx, name) }
