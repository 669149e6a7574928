package acceptance

import (
	"testing"

	_ "github.com/onsi/ginkgo/v2" // without it in a test file, the ginkgo command sees plain Go tests and drops its flags

	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

func TestAcceptance(t *testing.T) { suite.Run(t) }
