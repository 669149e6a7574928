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

// ErrGatewayLost marks the one loss after which the cluster can still be cleaned up.
var ErrGatewayLost = errors.New("the gateway has stopped")

// Watch blocks until ctx ends, or until a part of the target is gone, which it then names.
func (i Info) Watch(ctx context.Context, apiServerURL string) error {
	watched := map[string]error{apiServerURL: errors.New("the API server has stopped")}
	if !i.Forwarded { // the forward always accepts, and would open a tunnel for each knock
		watched[i.Gateway.URL] = ErrGatewayLost
	}
	refusals := map[string]int{} // has an address once it has answered
	for {
		if err := i.Platform().Failure(); err != nil {
			return err
		}
		for address, loss := range watched {
			_, answered := refusals[address]
			switch err := knock(ctx, address); {
			case err == nil:
				refusals[address] = 0
			case answered && errors.Is(err, syscall.ECONNREFUSED):
				if refusals[address]++; refusals[address] == refusalsForLoss {
					return fmt.Errorf("%w: %s refuses connections", loss, address)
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
