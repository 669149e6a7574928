//go:build !linux

package containers

import (
	"context"
	"errors"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

var errNotLinux = errors.New("they need Linux")

// Start refuses.
func Start(context.Context, isolation.Host, *tools.Cache) (isolation.Runtime, error) {
	return nil, errNotLinux
}

// Possible gives the reason why there are no containers here.
func Possible() error { return errNotLinux }
