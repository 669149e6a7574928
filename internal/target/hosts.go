package target

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// hostInValue matches the host of a URL, or a whole value like host:4317.
var hostInValue = regexp.MustCompile(`://(?:[^/@\s]*@)?([a-z0-9-]+(?:\.[a-z0-9-]+)+(?::\d+)?)|^([a-z0-9-]+(?:\.[a-z0-9-]+)+:\d+)$`)

// detectOperatorHosts reads them from the variables that the operator has given the probe's pods.
func (t *Target) detectOperatorHosts(ctx context.Context, probe *cluster.Bundle) error {
	for _, name := range probe.Names() {
		env, err := probe.Ref(name).Env(ctx)
		if err != nil {
			return err
		}
		written, _ := json.Marshal(probe.Render(name)) // it was read as YAML
		t.OperatorHosts = append(t.OperatorHosts, hostsIn(env, string(written), probe.Namespace.Name)...)
	}
	slices.Sort(t.OperatorHosts)
	t.OperatorHosts = slices.Compact(t.OperatorHosts)
	return nil
}

// hostsIn leaves out the hosts of the resource's own namespace, and those that an overlay has written into it.
func hostsIn(env map[string]string, written, namespace string) (hosts []string) {
	for _, value := range env {
		for _, found := range hostInValue.FindAllStringSubmatch(value, -1) {
			host := found[1] + found[2]
			name, _, _ := strings.Cut(host, ":")
			if strings.Split(name, ".")[1] != namespace && !strings.Contains(written, host) {
				hosts = append(hosts, host)
			}
		}
	}
	return hosts
}
