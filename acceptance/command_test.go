//go:build command

package acceptance

import (
	"testing"

	"github.com/kaos-acceptance/kaos-acceptance/internal/cli"
)

// TestMain makes the test binary a kaos-acceptance that also has the specs of _test.go files. make builds it where there are any.
func TestMain(*testing.M) { cli.Main() }
