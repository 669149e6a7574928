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

// probe runs the container's probes. The other two begin once the startup probe has passed.
func (c *container) probe(ctx context.Context, kill func()) {
	if !c.probeStartup(ctx, kill) {
		return
	}
	go c.probeLiveness(ctx, kill)
	c.probeReadiness(ctx)
}

// killFor uses the kubelet's own words, by which a run tells this from a crash.
func (c *container) killFor(probe string, kill func()) {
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
	allowed := c.seconds(probe.InitialDelaySeconds + probe.FailureThreshold*probe.PeriodSeconds)
	limit, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	started := c.awaitSuccess(limit, probe)
	if !started && ctx.Err() == nil {
		c.killFor("Startup", kill)
	}
	return started
}

// awaitSuccess probes often, until the probe passes. It is false if ctx ends first.
func (c *container) awaitSuccess(ctx context.Context, probe *corev1.Probe) bool {
	interval := firstProbeInterval
	for !c.passes(ctx, probe) {
		if !pause(ctx, interval) {
			return false
		}
		interval = min(interval*5/4, maxProbeInterval)
	}
	return true
}

// awaitFailure probes after a delay and then once a period, until the probe has failed too often in a row. It is false if ctx ends first.
func (c *container) awaitFailure(ctx context.Context, probe *corev1.Probe, delaySeconds int32) bool {
	var failures int32
	for pause(ctx, c.seconds(delaySeconds)) {
		delaySeconds = probe.PeriodSeconds
		if c.passes(ctx, probe) {
			failures = 0
			continue
		}
		failures++
		if failures >= probe.FailureThreshold {
			return ctx.Err() == nil
		}
	}
	return false
}

// probeReadiness keeps the container's readiness current until ctx ends. An unready
// container is probed at once and often, without waiting out initialDelaySeconds.
func (c *container) probeReadiness(ctx context.Context) {
	probe := c.ReadinessProbe
	if probe == nil {
		c.update(func() { c.status.Ready = true })
		return
	}
	for c.awaitSuccess(ctx, probe) {
		c.update(func() { c.status.Ready = true })
		if !c.awaitFailure(ctx, probe, probe.PeriodSeconds) {
			return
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
	if c.awaitFailure(ctx, probe, probe.InitialDelaySeconds) {
		c.killFor("Liveness", kill)
	}
}

// passes runs a probe once.
func (c *container) passes(ctx context.Context, probe *corev1.Probe) bool {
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
	if probe.HTTPGet == nil {
		return true // a tcpSocket probe only connects
	}
	return passesHTTP(ctx, conn, port, probe.HTTPGet)
}

func passesHTTP(ctx context.Context, conn net.Conn, port int32, get *corev1.HTTPGetAction) bool {
	scheme := strings.ToLower(string(get.Scheme))
	url := fmt.Sprintf("%s://127.0.0.1:%d/%s", scheme, port, strings.TrimPrefix(get.Path, "/"))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	for _, header := range get.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	transport := http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true}, // a kubelet checks no certificate in a probe either
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode < http.StatusBadRequest
}
