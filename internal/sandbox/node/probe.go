package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	firstProbeInterval = 20 * time.Millisecond
	maxProbeInterval   = 150 * time.Millisecond
	// All pods share the machine's few cores, so a second says little here.
	minProbeTimeout = 5 * time.Second
)

// A kubelet checks no certificate in a probe either.
var probeTransport = &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}

// probeStartup reports whether the container has started. It calls kill once the probe's time is up.
func (c *container) probeStartup(ctx context.Context, kill func()) bool {
	probe := c.StartupProbe
	if probe == nil {
		return true
	}
	limit, cancel := context.WithTimeout(ctx, time.Duration(probe.InitialDelaySeconds+probe.FailureThreshold*probe.PeriodSeconds)*time.Second)
	defer cancel()
	started := c.awaitAnswer(limit, probe)
	if !started && ctx.Err() == nil {
		c.warn("Unhealthy", "Startup probe of container "+c.Name+" failed, so it is restarted")
		kill()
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
		c.pod.node.CheckExposure()
		c.update(func() { c.status.Ready = true })
		for failures := int32(0); failures < probe.FailureThreshold; {
			if !pause(ctx, time.Duration(probe.PeriodSeconds)*time.Second) {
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
	for failures, delay := int32(0), probe.InitialDelaySeconds; pause(ctx, time.Duration(delay)*time.Second); delay = probe.PeriodSeconds {
		if failures++; c.answers(ctx, probe) {
			failures = 0
		} else if failures >= probe.FailureThreshold {
			c.warn("Unhealthy", "Liveness probe of container "+c.Name+" failed, so it is restarted")
			kill()
		}
	}
}

func (c *container) answers(ctx context.Context, probe *corev1.Probe) bool {
	ctx, cancel := context.WithTimeout(ctx, max(time.Duration(probe.TimeoutSeconds)*time.Second, minProbeTimeout))
	defer cancel()
	if probe.Exec != nil {
		code, err := c.pod.execute(ctx, c.Name, probe.Exec.Command)
		return code == 0 && err == nil
	}
	endpoint, ok := c.pod.endpoint(c.probedPort(probe))
	if !ok {
		return false
	}
	if probe.HTTPGet == nil {
		conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", endpoint.Address)
		return err == nil && conn.Close() == nil
	}
	url := strings.ToLower(string(probe.HTTPGet.Scheme)) + "://" + endpoint.Address + "/" + strings.TrimPrefix(probe.HTTPGet.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	for _, header := range probe.HTTPGet.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := probeTransport.RoundTrip(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusBadRequest
}

// probedPort is 0 for a missing probe, and for one that runs a command.
func (c *container) probedPort(probe *corev1.Probe) int32 {
	var port intstr.IntOrString
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		port = probe.HTTPGet.Port
	case probe.TCPSocket != nil:
		port = probe.TCPSocket.Port
	}
	return portNumber([]corev1.Container{c.Container}, port)
}
