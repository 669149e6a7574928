package pinned

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var needsA2A = suite.Needs(capability.A2A)

var _ = Describe("For a custom agent's code,", inWorkshop, suite.Needs(capability.CustomAgentTools), func() {
	const toRecall, toWrite, toForget = "POST /store/v1/recall", "POST /store/v1/write", "POST /store/v1/forget"
	var shop workshop.Shop

	BeforeAll(func(ctx SpecContext) { shop = workshop.Open(ctx) })

	It("LocalMemory keeps sessions by user, and deletes and counts them", func(ctx SpecContext) {
		shop.Expect(ctx, `
			LocalMemory()
			max_sessions() => 1000
			max_events_per_session() => 500
			get_memory_stats() => {total_sessions: 0, total_events: 0, avg_events_per_session: 0}
			create_session("app", "bea", "one") => one
			get_or_create_session("two", "app", "ada") => two
			get_or_create_session("three", "app", "cy") => three
			add_event("one", "note", "first", {"by": "bea"}) => true
			add_event("one", "note", "second") => true
			add_event("two", "note", "third") => true
			add_event("absent", "note", "lost") => false
			list_sessions("bea") => [one]
			get_session("one") => {session_id: one, user_id: bea, app_name: app, created_at: <time>, updated_at: <time>,
				events: [{metadata: {by: bea}}, {metadata: {}}]}
			delete_session("three") => true
			delete_session("three") => false
			get_memory_stats() => {total_sessions: 2, total_events: 3, avg_events_per_session: 1}
			cleanup_old_sessions() => 0
			cleanup_old_sessions(0) => 2
			list_sessions() => []
			event_from({"event_id": "e", "timestamp": "2020-01-02T03:04:05+00:00", "event_type": "t", "content": 1,
				"metadata": {}}) => {event_id: e, timestamp: "2020-01-02T03:04:05+00:00", event_type: t, content: 1}`)
	})

	It("LocalMemory gives a conversation as text, and events by type", func(ctx SpecContext) {
		shop.Expect(ctx, `
			LocalMemory()
			create_session("app", "ada", "s")
			build_conversation_context("s") => ""
			add_event("s", "user_message", "One")
			build_message_history("s") => null
			add_event("s", "tool_call", "unseen")
			add_event("s", "agent_response", "Two")
			add_event("s", "user_message", "Three")
			get_session_events("s", ["tool_call"]) => [{content: unseen}]
			build_conversation_context("s") => "User: One\nAssistant: Two\nUser: Three"
			build_conversation_context("s", 2) => "Assistant: Two\nUser: Three"`)
	})

	DescribeTable("a full store drops its oldest tenth:",
		func(ctx SpecContext, subject, add, list, last string) {
			var steps, kept []string
			for i := range 21 {
				steps, kept = append(steps, fmt.Sprintf(add, i)), append(kept, fmt.Sprintf(last, i))
			}
			if kept = kept[2:]; list == "list_tasks()" {
				slices.Reverse(kept)
			}
			shop.Expect(ctx, subject+"\n"+strings.Join(steps, "\n")+"\n"+list+" => ["+strings.Join(kept, ", ")+"]")
		},
		Entry("of sessions", "LocalMemory(max_sessions=20)", `create_session("app", "ada", "s%d")`, "list_sessions()", "s%d"),
		Entry("of tasks", needsA2A, "LocalTaskManager(max_tasks=20)",
			`send_message("hello", "s%d")`, "list_tasks()", "{sessionId: s%d}"),
	)

	It("NullMemory accepts everything and keeps nothing", func(ctx SpecContext) {
		shop.Expect(ctx, `
			NullMemory()
			create_session("app", "ada", "one") => one
			add_event("one", "note", "lost") => true
			get_session("one") => null
			delete_session("one") => true
			cleanup_old_sessions() => 0
			get_memory_stats() => {total_sessions: 0, total_events: 0, avg_events_per_session: 0}
			close()`)
	})

	It("a task manager waits for a task, keeps those that run, and ends them at shutdown", needsA2A, func(ctx SpecContext) {
		shop.Expect(ctx, `
			budget_defaults() => [{max_iterations: 10, max_runtime_seconds: 300, max_tool_calls: 50, interval_seconds: 0},
				{goal: "", interval_seconds: 0, max_iter_runtime_seconds: 60}]
			LocalTaskManager()
			max_tasks() => 10000
			submit_autonomous("go") => {status: {state: working}}
			wait_for_completion(last_id, 0) => {status: {state: working}}
			wait_for_completion(last_id, 20, 0.01) => {status: {state: completed}, output: "Budget exhausted: max_iterations (10) reached"}
			cancel_task(last_id) => false
			cancel_task("absent") => false
			wait_for_completion("absent", 0.02, 0.01) => null
			LocalTaskManager(max_tasks=2)
			send_message("hello", "first")
			send_message("hello", "second")
			send_message("", "third") => {history: [{role: agent}]}
			list_tasks() => [{sessionId: third}, {sessionId: second}]
			submit_autonomous("go")
			cancel_task(last_id) => true
			StalledTaskManager()
			submit_autonomous("go")
			wait_for_completion(last_id, 0.2, 0.01) => {status: {state: working}}
			shutdown()
			get_task(last_id) => {status: {state: canceled}, output: ""}
			NullTaskManager()
			cancel_task("any") => false
			wait_for_completion("any") => null
			shutdown()`)
	})

	It("settings that nobody gives have their documented defaults", suite.Needs(capability.RemoteMemory), func(ctx SpecContext) {
		shop.Expect(ctx, `
			agent_defaults() => {agent_port: 8000, agentic_loop_max_steps: 5, tool_call_mode: auto, agent_access_log: false,
				otel_instrumentation_version: 5}
			agent_defaults() => {memory_enabled: true, memory_context_limit: 6, memory_max_sessions: 1000,
				memory_max_session_events: 500, memory_short_term_token_budget: 0, memory_rolling_summary: true}
			agent_defaults() => {autonomous_interval_seconds: 0, autonomous_max_iter_runtime_seconds: 60,
				task_max_iterations: 10, task_max_runtime_seconds: 300, task_max_tool_calls: 50}
			store_defaults() => {storage_type: local, port: 8080, require_principal: false, require_agent_identity: false,
				external_dims: 1536, default_failure_mode: soft, request_concurrency: 8}
			store_defaults() => {token_budget: 4096, hard_event_cap: 2000, rolling_summary: false, compaction_trigger: 0,
				compaction_target: 0, digest_retention: 20}
			store_defaults() => {long_term_enabled: true, default_top_k: 10, score_threshold: null, rerank: false,
				extraction_concurrency: 4, extraction_max_retries: 2}
			window_defaults() => {token_budget: 4096, hard_event_cap: 2000, rolling_summary: false, compaction_trigger: 4096,
				compaction_target: 2048, digest_retention: 20}`)
	})

	DescribeTable("a store's settings are", suite.Needs(capability.RemoteMemory),
		func(ctx SpecContext, settings, call, shape string) {
			shop.Expect(ctx, fmt.Sprintf("StoreSettings(%s)\n%s() => %s", settings, call, shape))
		},
		Entry("allowed at their least", "token_budget=2, hard_event_cap=1, digest_retention=1",
			"short_term_tier", "{compaction_trigger: 2, compaction_target: 1}"),
		Entry("rounded down for the target", "token_budget=9", "short_term_tier", "{compaction_target: 4}"),
		Entry("refused with no room for an event", "hard_event_cap=0", "short_term_tier", "{raised: ValidationError}"),
		Entry("refused with no room for a summary", "digest_retention=0", "short_term_tier", "{raised: ValidationError}"),
		Entry("refused with a target at the trigger", "compaction_trigger=5, compaction_target=5",
			"short_term_tier", "{raised: ValidationError}"),
		Entry("refused with a target below 0", "compaction_target=-1", "short_term_tier", "{raised: ValidationError}"),
		Entry("refused with a trigger above the budget", "compaction_trigger=4097", "short_term_tier", "{raised: ValidationError}"),
		Entry("refused for a storage that sorts first", `storage_type="disk"`, "storage", "{raised: ValueError}"),
		Entry("refused for a storage that sorts last", `storage_type="tape"`, "storage", "{raised: ValueError}"),
	)

	It("a Scope names its owner, and refuses to do so when it is incomplete", suite.Needs(capability.RemoteMemory), func(ctx SpecContext) {
		shop.Expect(ctx, `
			Scope(level="agent", agent_client_id="a", principal="p", session_id="s")
			owner_kwargs() => {user_id: p, agent_id: a}
			Scope(level="agent", agent_client_id="a", principal=" ")
			owner_kwargs() => {user_id: <absent>, agent_id: a}
			search_filters() => {user_id: <absent>, agent_id: a}
			Scope(level="session", session_id="s")
			owner_kwargs() => {run_id: s}
			Scope(level="store", principal="p", session_id="s", agent_client_id="a")
			is_complete() => true
			owner_kwargs() => {raised: ValueError}
			search_filters() => {raised: ValueError}
			search_filters("all") => {user_id: "*", kaos_group: all}
			Scope(level="agent", principal="p")
			owner_kwargs() => {raised: ValueError}
			search_filters() => {raised: ValueError}
			Scope(level="user", session_id="s")
			owner_kwargs() => {raised: ValueError}
			search_filters() => {raised: ValueError}
			Scope(level="session", principal="p")
			owner_kwargs() => {raised: ValueError}
			search_filters() => {raised: ValueError}
			Attribution(principal=" ", session_id="s")
			write_kwargs() => {raised: ValueError}
			Attribution(principal="p")
			write_kwargs() => {user_id: p, agent_id: <absent>, metadata: <absent>}`)
	})

	It("RemoteMemory recalls, writes and forgets through the store", suite.Needs(capability.RemoteMemory), func(ctx SpecContext) {
		site := suite.Site(ctx, shop.Name, recorder.Answers{
			toRecall: answers(`{"long_term": {"facts": [{}]}}`, `{"medium_term": {"summary": "s"}, "degraded": true}`,
				`{"short_term": {"window": [["user", "hi"]]}}`, `{}`),
			toWrite: answers(`{}`, `{"accepted": false}`), toForget: answers(`{}`, `{"forgotten": false}`),
		})
		shop.Expect(ctx, `
			RemoteMemory()
			recall(Scope(level="store"), "q") => {is_empty: false, degraded: false}
			recall(Scope(level="store"), "q", top_k=3, include=["long_term"], token_budget=5) => {is_empty: false, degraded: true}
			recall(Scope(level="store"), "q") => {is_empty: false}
			recall(Scope(level="store"), "q") => {is_empty: true}
			write(Attribution(principal="ada"), [("user", "hi")]) => true
			write(Attribution(principal="ada"), [("user", "hi")], infer=False) => false
			forget(Scope(level="user", principal="ada")) => true
			forget(Scope(level="user", principal="ada"), failure_mode="soft") => false
			create_session() => "~session_[0-9a-f]{12}"
			create_session("app", "ada", "mine") => mine
			add_event("mine") => true
			get_session("mine") => null
			delete_session("mine") => true
			close()
			NullMemory()
			write(Attribution(), []) => true
			forget(Scope(level="store")) => true
			recall(Scope(level="store"), "q") => {is_empty: true, degraded: false}`)
		Expect(site.Visits(ctx)).
			To(HaveShape(`[{body: {top_k: 10}}, {body: {top_k: 3, include: [long_term], short_term_token_budget: 5}}, <any>, <any>,
			{body: {infer: true}}, {body: {infer: false}}, {body: {scope: {level: user, principal: ada},
				failure_mode: <absent>}}, {body: {failure_mode: soft}}]`))
	})

	It("RemoteMemory raises a store's failure only when it is strict", suite.Needs(capability.RemoteMemory), func(ctx SpecContext) {
		broken := []recorder.Answer{{Status: http.StatusInternalServerError, JSON: `{}`}}
		suite.Site(ctx, shop.Name, recorder.Answers{toRecall: broken, toWrite: broken, toForget: broken})
		shop.Expect(ctx, `
			RemoteMemory()
			recall(Scope(level="store"), "q") => {is_empty: true, degraded: true}
			write(Attribution(), [], failure_mode="soft") => false
			write(Attribution(), [], failure_mode="unheard-of") => false
			write(Attribution(), [], failure_mode="strict") => {raised: HTTPStatusError}
			forget(Scope(level="store"), failure_mode="soft") => false
			forget(Scope(level="store"), failure_mode="unheard-of") => false
			forget(Scope(level="store"), failure_mode="strict") => {raised: HTTPStatusError}`)
	})
})
