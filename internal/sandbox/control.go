package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/defects"
)

const controlTimeout = 10 * time.Second

// A Defect is a way to break the sandbox on purpose.
type Defect = defects.Defect

// Defects lists the catalogue.
func Defects() []Defect { return defects.Catalogue() }

// FindDefect returns the defect with that name, or an error that lists the names.
func FindDefect(name string) (Defect, error) { return defects.Find(name) }

// Inject applies a defect to the objects of one run.
func (d Description) Inject(ctx context.Context, run, defect string) error {
	_, err := d.control(ctx, http.MethodPut, run+"/"+defect, "")
	return err
}

// Withdraw ends a run's defect, and returns how often it changed something.
func (d Description) Withdraw(ctx context.Context, run string) (int, error) {
	triggers, err := d.control(ctx, http.MethodDelete, run, "")
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(triggers)
}

func (d Description) control(ctx context.Context, method, path, payload string) (string, error) {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, controlTimeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, method, d.ControlURL+"/"+path, strings.NewReader(payload))
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", errors.New(strings.TrimSpace(string(body)))
	}
	return string(body), err
}

// call has the sandbox do something for a namespace.
func (d Description) call(ctx context.Context, namespace, action string, in, out any) error {
	request, err := json.Marshal(in)
	if err != nil {
		return err
	}
	reply, err := d.control(ctx, http.MethodPost, namespace+"/"+action, string(request))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(reply), out)
}

// serveCall is the other end of call.
func serveCall[In, Out any](do func(namespace string, in In) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		out, err := do(r.PathValue("namespace"), in)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(out) // its caller may have left
	}
}

func (s *Sandbox) serveControl(options Options) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	base := "/" + rand.Text() // only those who can read the description may inject
	s.ControlURL = "http://" + listener.Addr().String() + base

	mux := http.NewServeMux()
	mux.HandleFunc("PUT "+base+"/{run}/{defect}", func(w http.ResponseWriter, r *http.Request) {
		defect, err := defects.Find(r.PathValue("defect"))
		if err == nil && defect.NeedsStandIn() && options.NoOperator {
			err = fmt.Errorf("%s acts on the stand-in operator; start the sandbox without E2E_CHART, E2E_OPERATOR and E2E_KAOS", defect.Name)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.injector.Inject(r.PathValue("run"), defect)
	})
	mux.HandleFunc("DELETE "+base+"/{run}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, s.injector.Withdraw(r.PathValue("run")))
	})
	mux.Handle("POST "+base+"/{namespace}/grant", serveCall(s.grant))
	mux.Handle("POST "+base+"/{namespace}/mark", serveCall(s.mark))
	mux.Handle("POST "+base+"/{namespace}/forward", serveCall(s.forward))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: controlTimeout}
	context.AfterFunc(s.life, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}
