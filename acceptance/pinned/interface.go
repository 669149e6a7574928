package pinned

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("KAOS's Python libraries", inWorkshop, suite.Needs(capability.RemoteMemory, capability.Identity), func() {
	var shop workshop.Shop

	BeforeAll(func(ctx SpecContext) { shop = workshop.Open(ctx) })

	// A custom agent's code changes its behaviour, with no edit, when one of these does.
	DescribeTable("keep the defaults, properties and abstract methods of",
		func(ctx SpecContext, module, members string) {
			var steps []string
			for line := range strings.Lines(strings.TrimSpace(members)) {
				name, shape, _ := strings.Cut(strings.TrimSpace(line), " ")
				steps = append(steps, fmt.Sprintf("interface(%q) => %s", module+"."+name, shape))
			}
			shop.Expect(ctx, strings.Join(steps, "\n"))
		},
		Entry("an agent's memory", "pais.memory", `
			Memory {abstract: [add_event, create_session, delete_session, get_or_create_session, get_session, get_session_events, list_sessions]}
			Memory {recall: {top_k: 10}, write: {infer: true}, build_conversation_context: {max_events: 20}}
			Memory {build_message_history: {context_limit: 6}, cleanup_old_sessions: {max_age_hours: 24}}
			LocalMemory {cleanup_old_sessions: {max_age_hours: 24}}
			RemoteMemory {timeout: 10, recall_timeout: 5}`),
		Entry("tasks", "pais.a2a", `
			TaskManager {abstract: [cancel_task, get_task, list_tasks, send_message, submit_autonomous]}
			TaskManager {wait_for_completion: {timeout: 60, poll_interval: 0.1}}
			LocalTaskManager {wait_for_completion: {timeout: 60, poll_interval: 0.1}}`),
		Entry("the server and its peers", "pais", `
			serverutils.RemoteAgent {REQUEST_TIMEOUT: 60}
			serverutils.AgentCardCapabilities {streaming: true, push_notifications: false, state_transition_history: false}
			serverutils.AgentCardCapabilities {populate_by_name: true}
			serverutils.AgentCardSkill {populate_by_name: true}
			serverutils.AgentCard {populate_by_name: true}
			server.configure_logging {otel_correlation: false}
			tools.DelegationToolset {id: property, memory_context_limit: 6}
			tools.execute_delegation {memory_context_limit: 6}`),
		Entry("identity", "kaos_identity", `
			Client {timeout: 10}
			AsyncClient {timeout: 10}
			TokenResult {expires_in: 0}
			ActorTokenManager {configured: property, refresh_fraction: 0.2}
			identity.FileActorTokenManager {configured: property}
			instrument_agent_identity {refresh_fraction: 0.2}`),
		Entry("a store's client", "kaos_memory", `
			MemoryServiceClient {timeout: 10, recall_timeout: 5, recall: {top_k: 10}, write: {infer: true}}
			WriteResponse {accepted: true, scheduled: false, degraded: false}
			ForgetResponse {forgotten: true, degraded: false}
			RecallResponse {degraded: false}
			config.ExternalStorage {embedding_dims: 1536}
			pydantic_ai.MemoryToolset {id: property, expose_save: true, expose_search: true}`),
	)

	It("start no server without a model's name and URL, or with an unknown scope", func(ctx SpecContext) {
		shop.Expect(ctx, `
			start_with(model="any", url=True) => true
			start_with(model="any") => {raised: ValueError, message: "~Agent requires .*"}
			start_with(url=True) => {raised: ValueError, message: "~Agent requires .*"}
			start_with(model="any", url=True, scope="store") => {raised: ValidationError, message: "~.*unknown memory_max_read_scope.*"}`)
	})

	It("read a switch and a log level in any case", Label("telemetry"), func(ctx SpecContext) {
		shop.Expect(ctx, `
			switch() => false
			switch(True) => true
			set_switch("SWITCH", "YES")
			switch() => true
			set_switch("SWITCH", "No")
			switch(True) => false
			set_switch("SWITCH", "perhaps")
			switch(True) => true
			set_switch("LOG_LEVEL", "warn")
			get_log_level_int() => 30
			set_switch("LOG_LEVEL", "loud")
			get_log_level_int() => 20`)
	})

	It("export telemetry only with a name and an endpoint, and unless it is turned off", Label("telemetry"), func(ctx SpecContext) {
		shop.Expect(ctx, `
			set_switch("OTEL_SERVICE_NAME", "mine")
			should_enable_otel() => false
			init_otel() => false
			using("collector")
			should_enable_otel() => true
			OtelConfig()
			enabled() => true
			set_switch("OTEL_SDK_DISABLED", "True")
			should_enable_otel() => false
			init_otel() => false
			OtelConfig()
			enabled() => false
			set_switch("OTEL_SDK_DISABLED", "unclear")
			init_otel() => false
			set_switch("OTEL_SERVICE_NAME", "")
			should_enable_otel() => false
			init_otel() => false`)
	})
})
