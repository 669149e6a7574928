package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

const (
	firstProbeInterval = 20 * time.Millisecond
	maxProbeInterval   = 150 * time.Millisecond
	// All pods share the machine's few cores, so a second says little here.
	minProbeSeconds = 5
)

// seconds stretches one of a probe's times, as E2E_TIMEOUT_SCALE asks.
func (c *container) seconds(count int32) time.Duration {
	return time.Duration(float64(count) * c.pod.node.ProbeScale(c.pod.Namespace) * float64(time.Second))
}

// endFor uses the kubelet's own words, by which a run tells this from a crash.
func (c *container) endFor(probe string, kill func()) {
	c.warn("Unhealthy", fmt.Sprintf("%s probe of container %s failed, so it is restarted", probe, c.Name))
	c.pod.node.events.Eventf(c.pod.Pod, corev1.EventTypeNormal, "Killing", "Container %s failed %s probe, will be restarted", c.Name, strings.ToLower(probe))
	kill()
}

// probeStartup reports whether the container has started. It calls kill once the probe's time is up.
func (c *container) probeStartup(ctx context.Context, kill func()) bool {
	probe := c.StartupProbe
	if probe == nil {
		return true
	}
	limit, cancel := context.WithTimeout(ctx, c.seconds(probe.InitialDelaySeconds+probe.FailureThreshold*probe.PeriodSeconds))
	defer cancel()
	started := c.awaitAnswer(limit, probe)
	if !started && ctx.Err() == nil {
		c.endFor("Startup", kill)
	}
	return started
}

// awaitAnswer is false if ctx ends first.
func (c *container) awaitAnswer(ctx context.Context, probe *corev1.Probe) bool {
	for interval := firstProbeInterval; !c.answers(ctx, probe); interval = min(interval*5/4, maxProbeInterval) {
		if !pause(ctx, interval) {
			return false
		}
	}
	return true
}

// probeReadiness keeps the container's readiness current until ctx ends. An unready
// container is probed at once and often, without waiting out initialDelaySeconds.
func (c *container) probeReadiness(ctx context.Context) {
	probe := c.ReadinessProbe
	if probe == nil {
		c.update(func() { c.status.Ready = true })
		return
	}
	for c.awaitAnswer(ctx, probe) {
		c.update(func() { c.status.Ready = true })
		for failures := int32(0); failures < probe.FailureThreshold; {
			if !pause(ctx, c.seconds(probe.PeriodSeconds)) {
				return
			}
			if failures++; c.answers(ctx, probe) {
				failures = 0
			}
		}
		c.warn("Unhealthy", "Readiness probe of container "+c.Name+" failed")
		c.update(func() { c.status.Ready = false })
	}
}

// probeLiveness calls kill once the container has failed its liveness probe too often in a row.
func (c *container) probeLiveness(ctx context.Context, kill func()) {
	probe := c.LivenessProbe
	if probe == nil {
		return
	}
	for failures, delay := int32(0), probe.InitialDelaySeconds; pause(ctx, c.seconds(delay)); delay = probe.PeriodSeconds {
		if failures++; c.answers(ctx, probe) {
			failures = 0
		} else if failures >= probe.FailureThreshold && ctx.Err() == nil {
			c.endFor("Liveness", kill)
		}
	}
}

func (c *container) answers(ctx context.Context, probe *corev1.Probe) bool {
	ctx, cancel := context.WithTimeout(ctx, c.seconds(max(probe.TimeoutSeconds, minProbeSeconds)))
	defer cancel()
	if probe.Exec != nil {
		code, err := c.pod.execute(ctx, c.Name, probe.Exec.Command)
		return code == 0 && err == nil
	}
	port := isolation.ProbedPort(c.Container, probe)
	conn, err := c.pod.sandbox.Dial(ctx, port)
	if err != nil {
		return false
	}
	defer conn.Close()
	return probe.HTTPGet == nil || answersHTTP(ctx, conn, port, probe)
}

func answersHTTP(ctx context.Context, conn net.Conn, port int32, probe *corev1.Probe) bool {
	url := fmt.Sprintf("%s://127.0.0.1:%d/%s", strings.ToLower(string(probe.HTTPGet.Scheme)), port, strings.TrimPrefix(probe.HTTPGet.Path, "/"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	for _, header := range probe.HTTPGet.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	transport := http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, // a kubelet checks no certificate in a probe either
	}
	response, err := transport.RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusBadRequest
}
