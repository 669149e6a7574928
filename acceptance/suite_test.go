// Package acceptance holds the specs. They know a Kubernetes API and a gateway, and nothing else of their target.
package acceptance

import (
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func TestAcceptance(t *testing.T) { suite.Run(t) }
