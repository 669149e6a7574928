package scenario

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/stage"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
)

var hostAndPort = regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?$`)

// CheckHosts refuses a value of --allow-host that is no HOST or HOST:PORT.
func CheckHosts(hosts []string) (problems error) {
	for _, host := range hosts {
		if !hostAndPort.MatchString(host) {
			problems = errors.Join(problems, fmt.Errorf("--allow-host %q is no host; write one like api.openai.com or 127.0.0.1:8080", host))
		}
	}
	return problems
}

// Prepare checks a scenario against the target, readies a sandbox for it, and gives the objects to apply.
func (o Options) Prepare(ctx context.Context, run *session.Session, s *format.Scenario, namespace *cluster.Namespace) (*stage.Layout, *cluster.Bundle, error) {
	layout := stage.Lay(s, namespace.Name, o.Live)
	if err := o.confine(ctx, run, layout); err != nil {
		return nil, nil, err
	}
	for _, remark := range s.Remarks {
		run.Spec.Notes = append(run.Spec.Notes, "Note: "+remark)
	}
	for _, change := range layout.Changes {
		run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf("Changed in %s: %s", s.Name, change))
	}
	if err := layout.Check(ctx, namespace); err != nil {
		return nil, nil, err
	}
	if err := refusePodless(run, layout); err != nil {
		return nil, nil, err
	}
	grant := target.Grant{Hosts: o.AllowHosts, Images: []byte(format.JSON(layout.Images))}
	grant.Folder, _ = filepath.Abs(s.Path(".")) // it was read from there
	if file := os.Getenv("SSL_CERT_FILE"); file != "" {
		grant.CAFile, _ = filepath.Abs(file)
	}
	if host, isSandbox := run.Info.Platform().(target.Host); isSandbox && len(o.AllowHosts)+len(s.Images) > 0 {
		if err := host.Grant(ctx, namespace.Name, grant); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", s.Position("images"), err)
		}
	}
	bundle, err := layout.Bundle(namespace, run.Secret)
	return layout, bundle, err
}

// Start applies the named objects, and waits until they answer.
func Start(ctx context.Context, run *session.Session, app *deploy.App, keys []string) error {
	keys, err := enforce(ctx, run, app, keys)
	if err == nil {
		err = stage.Start(ctx, app, keys)
	}
	if err != nil {
		f := failure.FromError(err)
		f.Hint = refusedHosts(ctx, run, app.Namespace.Name)
		return &f
	}
	return nil
}

func refusedHosts(ctx context.Context, run *session.Session, namespace string) string {
	if host, isSandbox := run.Info.Platform().(target.Host); isSandbox {
		if hosts, _ := host.Refused(ctx, namespace); len(hosts) > 0 { // it only adds to a failure
			return fmt.Sprintf("the sandbox refused %s. --allow-host lets the pods reach a host, and http in the scenario serves one", strings.Join(hosts, ", "))
		}
	}
	return ""
}
