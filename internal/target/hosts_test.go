package target

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheOperatorsHostsAreThoseThatOnlyItNames(t *testing.T) {
	env := map[string]string{
		"MODEL_API_URL": "http://modelapi-model.own.svc.cluster.local:8000",
		"COLLECTOR":     "collector.monitoring:4317",
		"ISSUER":        "https://user:password@broker.identity.svc/oauth2",
		"FROM_OVERLAY":  "postgres://db.production:5432",
		"MODULE":        "pais.server",
	}
	hosts := hostsIn(env, `{"value": "postgres://db.production:5432"}`, "own")
	NewWithT(t).Expect(hosts).To(ConsistOf("collector.monitoring:4317", "broker.identity.svc"))
}
