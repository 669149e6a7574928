package proxy

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestAWorkloadsCallsOfAServerGoThroughTheProxy(t *testing.T) {
	for _, kind := range []string{cluster.Deployment, cluster.StatefulSet, cluster.ReplicaSet, cluster.Pod, cluster.Job} {
		s := &format.Scenario{}
		l := Layout{Scenario: s, upstreams: map[string]string{}}
		workload := newObject("any/v1", kind, "own", fields{"env": []any{fields{"name": "TOOLS", "value": "http://mcpserver-shop:8000/mcp"}}})
		l.Copy.Put(kaosObject(cluster.MCPServer, "shop", fields{}))
		l.Copy.Put(workload)

		l.tapAll()
		NewWithT(t).Expect(format.JSON(workload.Object)).To(ContainSubstring(address+"/tool/"+kind+".own/shop/-/mcp"), kind)
	}
}
