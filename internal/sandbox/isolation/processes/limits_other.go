//go:build !linux

package processes

import (
	"fmt"
	"runtime"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
)

func systemLimits() (func(allowance) confine.Rules, error) {
	if runtime.GOOS != "darwin" {
		return nil, fmt.Errorf("the sandbox cannot confine a process on %s", runtime.GOOS)
	}
	return func(allowed allowance) confine.Rules { return confine.Rules{Seatbelt: seatbelt(allowed)} }, nil
}
