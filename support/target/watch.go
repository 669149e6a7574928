package target

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"syscall"
	"time"
)

const (
	watchInterval = 500 * time.Millisecond
	// A restart of a few seconds, or of the user's own port-forward, is not yet a loss.
	refusalsForLoss = 10
)

// Watch blocks until ctx ends, or until a part of the target is gone, which it then names.
func (i Info) Watch(ctx context.Context, apiServerURL string) error {
	watched := map[string]string{"API server": apiServerURL, "gateway": i.Gateway.URL}
	refusals := map[string]int{} // has a part once it has answered: one behind a proxy never does
	for {
		if i.Sandbox != nil && i.Sandbox.Failure() != nil {
			return i.Sandbox.Failure()
		}
		for part, address := range watched {
			_, answered := refusals[part]
			switch err := knock(ctx, address); {
			case err == nil:
				refusals[part] = 0
			case answered && errors.Is(err, syscall.ECONNREFUSED):
				if refusals[part]++; refusals[part] == refusalsForLoss {
					return fmt.Errorf("the %s at %s has stopped: it refuses connections", part, address)
				}
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(watchInterval):
		}
	}
}

// knock tries loopback addresses only. Elsewhere a bare connection would fill a shared server's log.
func knock(ctx context.Context, address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Port() == "" || parsed.Hostname() != "localhost" && !net.ParseIP(parsed.Hostname()).IsLoopback() {
		return errors.ErrUnsupported
	}
	conn, err := (&net.Dialer{Timeout: watchInterval}).DialContext(ctx, "tcp", parsed.Host)
	if err != nil {
		return err
	}
	return conn.Close()
}
