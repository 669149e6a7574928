package reader

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// An Event is one call of a tool, a peer, an outside API or a model, however many exchanges it took.
type Event struct {
	Kind, Caller, To string
	// Name is the tool's, or an API's method and path. It is "" for a request to a server that is not MCP.
	Name string
	Args string
	// Ended is 0 for a call that has no end yet.
	Began, Ended int64
	Outcome      checker.Outcome
	Result
	// Model is set for a request to a model.
	Model *ModelCall

	// unanswered is true if the scenario had nothing to reply with.
	unanswered bool
	// unfilled and headers are its request's.
	unfilled string
	headers  map[string]string
	// isChat is true for a delegation whose reply does not say whether the peer's run failed.
	isChat bool
	// otherArgs and argsUnread are as in a step.
	otherArgs, argsUnread string
}

// A Result is what came back.
type Result struct {
	// Text has all of it.
	Text string
	// Parts are those of its pieces that a matcher may also be about, such as its structured content.
	Parts []string
}

// RunsAt reports whether the call had begun and not ended.
func (e Event) RunsAt(at time.Time) bool { return e.spans(at.UnixNano()) }

func (e Event) spans(at int64) bool { return e.Began <= at && (e.Ended == 0 || at <= e.Ended) }

// Agent is the one that made the call, or "".
func (e Event) Agent() string {
	if e.Kind == proxy.Model {
		return e.To
	}
	if name, is := strings.CutPrefix(e.Caller, cluster.Agent+"."); is {
		return name
	}
	return ""
}

func newEvent(x Exchange) *Event {
	return &Event{
		Kind: x.Kind, Caller: x.Caller, To: x.To, Began: x.Began, Outcome: checker.Pending,
		unanswered: x.Unanswered, unfilled: x.Unfilled, headers: x.Request.Headers,
	}
}

func (e *Event) end(x Exchange, outcome checker.Outcome, result Result) {
	e.Ended = x.Replied
	e.Outcome = outcome
	e.Result = result
}

// account gives each exchange to the reader of its protocol. What none of them reads in full is a gap.
func (r *reading) account(exchanges []Exchange) {
	var ofServers []Exchange
	for _, x := range exchanges {
		for name, value := range x.Request.Headers {
			format.MaskHeader(name, value)
		}
		var err error
		switch {
		case x.isRedirected() && x.Kind != proxy.HTTP:
			err = checkRedirect(x)
		case x.Kind == proxy.Tool:
			ofServers = append(ofServers, x)
		case x.Kind == proxy.Model:
			err = r.readModel(x)
		case x.Kind == proxy.Peer:
			err = r.readPeer(x)
		case x.Kind == proxy.HTTP:
			r.readAPI(x)
		default:
			err = errors.New("it is for no server, peer, model or route of the scenario")
		}
		if err != nil {
			r.gap(x, err)
		}
	}
	r.readServers(ofServers)
}

// checkRedirect accepts one that stays on the tap, since the caller's next request is then recorded too.
func checkRedirect(x Exchange) error {
	if !strings.HasPrefix(x.Reply.Headers["location"], "/"+x.Kind+"/"+x.Caller+"/") {
		return errors.New("it was redirected past the suite's proxy")
	}
	return nil
}

// gap hides all that an exchange could bear on.
func (r *reading) gap(x Exchange, err error) {
	gap := checker.Gap{Why: fmt.Sprintf("%s to %s was not understood: %s", x, x.To, err)}
	switch x.Kind {
	case proxy.Tool:
		gap.Server = x.To
	case proxy.Peer:
		gap.Agent = newEvent(x).Agent()
	case proxy.Model:
		gap.Agent = x.To
		gap.Why = fmt.Sprintf("%s to the model of %s was not understood: %s", x, x.To, err)
		r.Unheard[x.To] = gap.Why
	default:
		gap.APIs = true
		gap.Why = fmt.Sprintf("%s was not understood: %s", x, err)
	}
	if errors.Is(err, errTooLong) {
		r.Oversize = gap.Why
	}
	r.Gaps = append(r.Gaps, gap)
}

// isLook is true for a request that only looks at a server, as a probe or a client's discovery does.
func isLook(x Exchange) bool {
	if x.Request.Size > 0 || !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, x.Method) {
		return false
	}
	path := strings.TrimSuffix(x.path(), "/")
	for _, known := range []string{"/health", "/healthz", "/ready", "/readyz", "/models", "/tools"} {
		if strings.HasSuffix(path, known) {
			return true
		}
	}
	wasTurnedAway := x.Status/100 == 4
	return path == "" || x.Method != http.MethodGet || wasTurnedAway || strings.Contains(path, "/.well-known/")
}
