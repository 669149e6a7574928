package sandbox

import (
	"context"
	"io"
	"io/fs"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// StandInImage is the image name under which a chart may run the stand-in operator.
const StandInImage = "kaos-acceptance/stand-in-operator"

const standInVersion = "stand-in"

// StandIn describes the stand-in operator.
var StandIn = component.Component{Name: component.Operator, Version: standInVersion, Note: "says nothing about KAOS's operator"}

// RunStandIn runs the stand-in operator alone, as a pod would, until ctx ends.
func RunStandIn(ctx context.Context, cluster *rest.Config, gateway types.NamespacedName, log io.Writer) error {
	return operator.Run(ctx, cluster, operator.Options{Gateway: gateway, Log: log})
}

func (s *Sandbox) startStandIn(tag string) error {
	log, err := os.Create(s.logPath(component.Operator))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(s.life)
	stopped := make(chan struct{})
	s.stopStandIn = func() {
		cancel()
		<-stopped
	}
	s.running.Go(func() {
		defer close(stopped)
		defer log.Close()
		if err := operator.Run(ctx, s.client.Config, operator.Options{Gateway: kaosGateway, Log: log, Tag: tag, Hooks: &s.injector}); err != nil && ctx.Err() == nil {
			s.fail("stand-in operator", err.Error())
		}
	})
	return nil
}

// StandInLog returns the last lines that the sandbox's own stand-in operator has logged.
func (d Description) StandInLog(lines int) (string, error) {
	log, err := os.ReadFile(d.logPath(component.Operator))
	all := strings.Split(string(log), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n"), err
}

// CRDs gives the stand-in's, as crds/*.yaml.
func CRDs() fs.FS { return operator.CRDs }
