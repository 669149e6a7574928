package node

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// A dialer is a pod's sandbox that can only be dialled.
type dialer struct {
	isolation.Pod
	dial func(port int32) (net.Conn, error)
}

func (d dialer) Dial(_ context.Context, port int32) (net.Conn, error) { return d.dial(port) }

// listening gives a sandbox whose port is open in the seconds that are "+" in a timeline. Its last second lasts for ever.
func listening(timeline string) dialer {
	start := time.Now()
	return dialer{dial: func(int32) (net.Conn, error) {
		second := min(int(time.Since(start).Seconds()), len(timeline)-1)
		if timeline[second] != '+' {
			return nil, errors.New("connection refused")
		}
		conn, _ := net.Pipe()
		return conn, nil
	}}
}

// watchProbes runs a container's probes on synctest's clock. It gives a letter for the middle of each second:
// "R" if the container is ready, "x" once it has been killed, and else ".".
func watchProbes(t *testing.T, c *container, seconds int) string {
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	go c.probe(ctx, kill)
	time.Sleep(time.Second / 2)
	var states string
	for range seconds {
		synctest.Wait()
		switch {
		case ctx.Err() != nil:
			states += "x"
		case c.pod.serving():
			states += "R"
		default:
			states += "."
		}
		time.Sleep(time.Second)
	}
	return states
}

func TestWhatProbesDecide(t *testing.T) {
	const tcp = "tcpSocket: {port: 80}, periodSeconds: 1, failureThreshold: 2"
	killedFor := func(title, lower string) []string {
		return []string{
			"Warning Unhealthy " + title + " probe of container main failed, so it is restarted",
			"Normal Killing Container main failed " + lower + " probe, will be restarted",
		}
	}
	tests := map[string]struct {
		probes     string
		scale      float64
		open, want string
		events     []string
	}{
		"without probes it is ready at once": {open: "-", want: "RRR"},
		"readiness does not wait out its delay": {
			probes: "readinessProbe: {" + tcp + ", initialDelaySeconds: 30}",
			open:   "--++",
			want:   "..RR",
		},
		"readiness outlasts single failures": {
			probes: "readinessProbe: {" + tcp + "}",
			open:   "+-+-+",
			want:   "RRRRR",
		},
		"readiness is lost at the threshold, and comes back": {
			probes: "readinessProbe: {" + tcp + "}",
			open:   "+---++",
			want:   "RR..RR",
			events: []string{"Warning Unhealthy Readiness probe of container main failed"},
		},
		"liveness outlasts single failures": {
			probes: "livenessProbe: {" + tcp + "}",
			open:   "-+-+-+",
			want:   "RRRRRR",
		},
		"liveness kills after its delay and threshold": {
			probes: "livenessProbe: {" + tcp + ", initialDelaySeconds: 2}",
			open:   "-",
			want:   "RRRxx",
			events: killedFor("Liveness", "liveness"),
		},
		"the scale stretches both": {
			probes: "livenessProbe: {" + tcp + ", initialDelaySeconds: 2}",
			scale:  2,
			open:   "-",
			want:   "RRRRRRx",
			events: killedFor("Liveness", "liveness"),
		},
		"startup holds back the others": {
			probes: "startupProbe: {" + tcp + ", initialDelaySeconds: 3}, livenessProbe: {" + tcp + "}",
			open:   "----++",
			want:   "....RR",
		},
		"startup kills when its time is up": {
			probes: "startupProbe: {" + tcp + ", initialDelaySeconds: 1}",
			open:   "-",
			want:   "...x",
			events: killedFor("Startup", "startup"),
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				c := testContainer(t, test.probes)
				c.pod.node.ProbeScale = func(string) float64 { return max(1, test.scale) }
				c.pod.sandbox = listening(test.open)
				g.Expect(watchProbes(t, c, len(test.want))).To(Equal(test.want))
				synctest.Wait()
				g.Expect(events(c.pod)).To(Equal(test.events))
			})
		})
	}
}

// answering gives a sandbox that answers with a status, or never for 0. It describes each request on the channel.
func answering(status int, requests chan<- string) dialer {
	return dialer{dial: func(port int32) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			request, err := http.ReadRequest(bufio.NewReader(server))
			if err != nil {
				return
			}
			requests <- fmt.Sprintf("port %d: %s %s%s %v", port, request.Method, request.Host, request.URL, request.Header["X-Own"])
			if status != 0 {
				fmt.Fprintf(server, "HTTP/1.1 %d Status\r\nContent-Length: 0\r\n\r\n", status)
			}
		}()
		return client, nil
	}}
}

func TestAnHTTPProbe(t *testing.T) {
	const plain = "port 80: GET 127.0.0.1:80/ []"
	tests := map[string]struct {
		get     string
		status  int
		request string
		passes  bool
		takes   time.Duration
	}{
		"a success":      {get: "port: 80", status: 200, request: plain, passes: true},
		"a redirect":     {get: "port: 80", status: 302, request: plain, passes: true},
		"a client error": {get: "port: 80", status: 400, request: plain},
		"a server error": {get: "port: 80", status: 503, request: plain},
		"no answer":      {get: "port: 80", request: plain, takes: minProbeSeconds * time.Second},
		"a named port":   {get: "port: web, path: /ready", status: 200, request: "port 8000: GET 127.0.0.1:8000/ready []", passes: true},
		"headers": {
			get:    "port: 80, path: ready, httpHeaders: [{name: Host, value: own}, {name: x-own, value: a}]",
			status: 200, request: "port 80: GET own/ready [a]", passes: true,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				c := testContainer(t, "ports: [{name: web, containerPort: 8000}], readinessProbe: {timeoutSeconds: 1, httpGet: {scheme: HTTP, "+test.get+"}}")
				requests := make(chan string, 1)
				c.pod.sandbox = answering(test.status, requests)
				start := time.Now()
				g.Expect(c.passes(t.Context(), c.ReadinessProbe)).To(Equal(test.passes))
				g.Expect(time.Since(start)).To(Equal(test.takes))
				g.Expect(requests).To(Receive(Equal(test.request)))
			})
		})
	}
}

func TestAnExecProbeFailsInAContainerThatIsNotRunning(t *testing.T) {
	c := testContainer(t, "readinessProbe: {exec: {command: [check]}}")
	NewWithT(t).Expect(c.passes(t.Context(), c.ReadinessProbe)).To(BeFalse())
}
