package acceptance

import (
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func TestAcceptance(t *testing.T) { suite.Run(t) }
