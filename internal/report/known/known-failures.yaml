# Faults in KAOS. docs/kaos-faults.md says how to reproduce each, and explains the format.
failures:
  - &malformedChat
    spec: A chat with an Agent is refused with 400 for a body that is not JSON
    component: agent
    versions: "<=0.8.4"
    reason: The chat endpoint turns every error in reading a request into a 500.
    observed: completions answered 500 .*\(the answer to that body\)$
  - <<: *malformedChat
    spec: A chat with an Agent is refused with 400 for a body that is no object
  - <<: *malformedChat
    spec: A chat with an Agent is refused with 400 for messages that are no list

  - spec: The effects contract holds for the same request id sent twice
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: SendMessage ignores messageId, so a repeated request runs its tools again.
    observed: '^{Effects:2 Receipts:2}$'

  - spec: An autonomous task takes a budget that the request omits from taskConfig
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The runtime reads TASK_MAX_* and then uses fixed budgets.
    observed: 'completed .* output "No budget stopped me\."'

  - &separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: an import"
    component: python-string
    versions: "<=0.8.4"
    reason: params runs with separate globals and locals, so a tool cannot see top-level names.
    observed: name '\w+' is not defined
  - <<: *separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: another function"
  - <<: *separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: a constant"

  - spec: Top-level Python in an MCPServer publishes no imported function as a tool
    component: python-string
    versions: "<=0.8.4"
    reason: Every top-level Python function becomes a tool, imported ones too.
    observed: '"dedent"'

  - spec: An Agent whose MCPServer dies during a call ends that run with an error, and recovers
    component: agent
    versions: "<0.5.0"
    reason: The run waits for a reply on an MCP connection that is gone.
    observed: chat/completions.*Client\.Timeout exceeded

  - spec: A manifest with every field gives the Deployment its image, command, arguments and resources for an Agent
    component: operator
    versions: "<=0.1.4"
    reason: Of an Agent's container, only env takes effect.
    observed: '^\["[^"]*kaos-agent[^"]*"\]$'

  - &missingDependency
    spec: The operator makes no Deployment for an Agent that is Waiting for a missing ModelAPI
    component: operator
    versions: "<=0.1.4"
    reason: A missing dependency is reported as Failed, although the Agent recovers by itself.
    observed: '^Failed '
  - <<: *missingDependency
    spec: The operator makes no Deployment for an Agent that is Waiting for a missing MCPServer

  - spec: "An Agent's route goes, with the Service, after an edit to expose: false"
    component: operator
    versions: "<=0.8.4"
    reason: The Service and the route stay, so the agent is still reachable.
    observed: '"HTTPRoute", "Service"'

  - &impossibleName
    spec: A name that no Service can have is refused, or else served, when it has 60 characters for an Agent
    component: operator
    versions: "<=0.8.4"
    reason: The name is accepted, and then the Service cannot be created.
    observed: 'Service .* is invalid: metadata.name'
  - <<: *impossibleName
    spec: A name that no Service can have is refused, or else served, when it has 60 characters for an MCPServer
  - <<: *impossibleName
    spec: A name that no Service can have is refused, or else served, when it has 60 characters for a ModelAPI
  - <<: *impossibleName
    spec: A name that no Service can have is refused, or else served, when it has a dot

  - &staleReady
    spec: An Agent and its dependencies are no longer ready after the loss of the ModelAPI
    component: operator
    versions: "<=0.8.4"
    reason: status.ready stays true when a running Agent leaves the Ready phase.
    observed: ^true \(status\.ready without its dependency
  - <<: *staleReady
    spec: An Agent and its dependencies are no longer ready after the loss of the MCPServer

  - spec: An Agent that has lost its MemoryStore is no longer degraded after an edit to no memory settings
    component: operator
    versions: ">=0.7.0 <=0.8.4"
    reason: MemoryDegraded is written only while the Agent has config.memory, so its last value stays.
    observed: 'MemoryDegraded=True'

  - spec: An Agent whose worker is created after it reaches that worker once it is Ready
    component: operator
    versions: "<=0.8.4"
    reason: Peers are not watched, so a late one stays unknown until something else reconciles the caller.
    failure: Deployment \S+/agent-boss.* to roll out a generation after

  - &configNeverRolls
    spec: An edit to a running ModelAPI reaches its model list through models
    component: operator
    versions: "<=0.8.4"
    reason: The ConfigMap changes, and the pod that read it is not replaced.
    failure: Deployment \S+/modelapi-.* to roll out a generation after
  - <<: *configNeverRolls
    spec: An edit to a running ModelAPI reaches its model list through configYaml

  - &crashStaysPending
    spec: An MCPServer whose code cannot load is Failed, and names a syntax error
    component: operator
    versions: "<=0.8.4"
    reason: A crashing pod leaves the resource Pending, with the cause only in the pod's log.
    observed: ^Pending 
  - <<: *crashStaysPending
    spec: An MCPServer whose code cannot load is Failed, and names a missing module

  - &sharedSession
    spec: An Agent's own memory keeps one principal's turns from another who names the same session
    component: agent
    versions: ">=0.7.0 <=0.8.4"
    reason: A session belongs to whoever names its id.
    observed: '"user: Private-'
  - <<: *sharedSession
    spec: A MemoryStore on its own volume keeps a user's window from another who writes to the same session
    component: memory-store
    observed: '^\["private", "hello"\]$'

  - &firstHundred
    spec: A MemoryStore on PostgreSQL forgets all of a user's facts, however many
    component: memory-store
    versions: ">=0.7.0 <=0.8.4"
    reason: Forgetting a user removes 100 facts at most, and reports success.
    observed: '^\["fact\d+"\]$'
  - <<: *firstHundred
    spec: A MemoryStore on its own volume forgets all of a user's facts, however many

  - spec: A MemoryStore on PostgreSQL forgets a session's fact that has no principal
    component: memory-store
    versions: ">=0.7.0 <=0.8.4"
    reason: On pgvector, a session does not find the facts that have no principal.
    observed: '^\["ownerless"\]$'

  - &forgetsOthers
    spec: A MemoryStore on its own volume keeps a user's window when another user forgets that agent
    component: memory-store
    versions: ">=0.7.0 <=0.8.4"
    reason: Forgetting a window ignores the caller's principal.
    observed: '^\[\]$'
  - <<: *forgetsOthers
    spec: A MemoryStore on its own volume keeps a user's window when another user forgets that session

  - &onlyHTTPX
    spec: An Agent with assorted tools tells a tool who calls
    component: agent
    versions: ">=0.7.0 <=0.8.4"
    reason: Identity headers are added to httpx alone, and newer MCP and OpenAI clients use httpx2.
    observed: '^\["nobody"\]$'
    mayPass: true
  - <<: *onlyHTTPX
    spec: An Agent's identity towards a native model includes the caller's principal
    observed: '^<absent> .*x-principal'

  - &firstTurn
    spec: An Agent with no context limit and a system prompt sends the prompt before the instructions, on a session's second turn
    component: agent
    versions: ">=0.6.0 <=0.8.4"
    reason: The system prompt is sent only on a session's first turn, and never in string mode.
    observed: '^\["Be brief\."\]$'
  - <<: *firstTurn
    spec: In string mode, an Agent with no tools gives the model its system prompt

  - spec: In string mode, an Agent with no tools gives the model a recalled fact
    component: agent
    versions: ">=0.7.0 <=0.8.4"
    reason: String mode drops system messages, and with them recalled facts.
    observed: '^\["Be brief\."\]$'

  - spec: In string mode, an Agent fails a task whose model fails
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: String mode turns a model's error into its answer.
    observed: '^task \S+: completed '

  - spec: In string mode, an Agent runs two calls of the same tool in one reply
    component: agent
    versions: ">=0.5.0 <=0.8.4"
    reason: String mode gives both calls one id, which newer pydantic-ai refuses.
    observed: 'must have unique `tool_call_id`'
    mayPass: true

  - spec: An Agent with a MemoryStore makes a fact of what save_memory is given
    component: agent
    versions: ">=0.7.0 <=0.8.4"
    reason: save_memory adds a turn to the window, and no fact.
    observed: '^\[\] \(the facts after the save\)$'

  - spec: An Agent with a MemoryStore has facts extracted with the store's own prompt
    component: memory-store
    versions: ">=0.7.0 <=0.8.4"
    reason: The extraction prompt is passed under a name that the engine ignores.
    observed: '^0 \(how often the model got the prompt\)$'

  - spec: With telemetry, a team writes an error's log line with its trace
    component: agent
    versions: ">=0.4.4 <=0.8.4"
    reason: The log format names a field that newer OpenTelemetry does not set, so each line is a traceback.
    observed: 'KeyError: ''otelTraceID'''
    mayPass: true

  - &taskLeavesTrace
    spec: With telemetry, a team traces a canceled task with its budgets, and counts the request
    component: agent
    versions: ">=0.4.0 <=0.4.3"
    reason: An A2A task continues its caller's trace only with a newer FastAPI, which does that by itself.
    observed: '^\[\]$'
  - <<: *taskLeavesTrace
    spec: With telemetry, a team traces, counts and times a task that is completed
  - <<: *taskLeavesTrace
    spec: With telemetry, a team traces, counts and times a task that is failed
  - <<: *taskLeavesTrace
    spec: With telemetry, a team traces, counts and times a task that is autonomous and completed
  - <<: *taskLeavesTrace
    spec: With telemetry, a team traces, counts and times a task that is autonomous and failed

  - spec: An Agent's identity with a token and a principal of its own keeps the token out of its log
    component: agent
    versions: ">=0.7.0 <=0.8.4"
    reason: At DEBUG the agent logs all of its settings.
    observed: '^[1-9]\d* \(how often the log has the token\)$'

  - &unchecked
    spec: On the wire, A2A refuses as invalid params a configuration that is null
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: SendMessage does not check its configuration.
    observed: 'answered 500 .*\(the answer to that configuration\)$'
  - <<: *unchecked
    spec: On the wire, A2A refuses as invalid params a budget that is a text
    observed: '^<absent> \(the answer to that configuration\)$'

  - &uncheckedTypes
    spec: On the wire, A2A refuses as invalid params a message that is a text
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The types in a request's params are not checked.
    observed: 'answered 500 .*\(the answer to that (message|id)\)$'
  - <<: *uncheckedTypes
    spec: On the wire, A2A refuses as invalid params a part that is a text
  - <<: *uncheckedTypes
    spec: On the wire, A2A refuses as invalid params a task's id that is a list

  - spec: The official A2A client sends a message, and gets the answer
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A part counts as text only with a type, which no version of the protocol since 0.2 has.
    observed: '^invalid params'

  - spec: The official A2A client gets a streamed answer if the card declares streaming, and else a refusal
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The card declares streaming, and no method streams a task.
    observed: '^Method not found: SendStreamingMessage'

  - &statusIsText
    spec: The official A2A client reads a task, with its context and its answer
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A status's message is a text, so no official client can read a task.
    observed: 'cannot unmarshal string into Go struct field \S*status\.message '
  - <<: *statusIsText
    spec: The official A2A client cancels a task
  - <<: *statusIsText
    spec: The official A2A client lists a context's tasks
    versions: ">=0.4.5 <=0.8.4"
  - <<: *statusIsText
    spec: By A2A's rules, an Agent gives a status a whole message, or none
    observed: '^[^{]+ \(the status''s message\)$'

  - spec: By A2A's rules, an Agent names its transport in its card
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The card lacks preferredTransport.
    observed: '^<absent> \(the JSON at \$\.preferredTransport\)$'

  - &missingFields
    spec: By A2A's rules, an Agent gives a task its contextId
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A task lacks contextId, kind and messageId, which the protocol requires.
    observed: '^<absent> \(the JSON at \$\.result\.contextId\)$'
  - <<: *missingFields
    spec: By A2A's rules, an Agent gives each message its messageId
    observed: '^<absent> \(the JSON at \$\.result\.history\[0\]\.messageId\)$'
  - <<: *missingFields
    spec: By A2A's rules, an Agent gives a task, a message and a part their kind, as long as its card names a protocol before 1.0
    observed: '^<absent> \(the JSON at \$\.result\.history\[0\]\.kind\)$'

  - &taskIDIgnored
    spec: By A2A's rules, an Agent refuses a message for a task that does not exist
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A message's taskId is ignored, so it starts a new task.
    observed: &noError '^<absent> \(the JSON at \$\.error\)$'
  - <<: *taskIDIgnored
    spec: By A2A's rules, an Agent refuses a message for a task that has ended

  - spec: By A2A's rules, an Agent refuses to cancel a task that has ended
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: CancelTask answers with a task that has ended, where the protocol has an error.
    observed: *noError

  - spec: By A2A's rules, an Agent refuses a request of another JSON-RPC version
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A request is run whatever its jsonrpc says.
    observed: *noError

  - &listsEverything
    spec: By A2A's rules, an Agent lists only the tasks of the context that is asked for
    component: agent
    versions: ">=0.4.5 <=0.8.4"
    reason: ListTasks ignores contextId and pageSize.
    observed: '^[1-9]\d* \(the tasks of other contexts\)$'
  - <<: *listsEverything
    spec: By A2A's rules, an Agent lists its tasks in pages of the size that is asked for
    observed: '^([2-9]|\d\d+) \(the tasks on a page of one\)$'

  - &idLost
    spec: By A2A's rules, an Agent keeps a request's id in its error for no method
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The error for an invalid request has no id, so its caller cannot place it.
    observed: '^null \(the JSON at \$\.id\)$'
  - <<: *idLost
    spec: By A2A's rules, an Agent keeps a request's id in its error for params that are a list

  - spec: The tool of a server with an older MCP protocol serves code mode
    component: code-mode
    versions: "*"
    reason: FastMCP's proxy speaks its caller's protocol to each server, and so offers no tool of an older one.
    observed: 'Unknown tool: .?up_mirror.? \(Text\)$'
    mayPass: true

  - spec: On the wire, A2A gives the model a data part, or refuses the message
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: Parts other than text are dropped with no error.
    observed: '^\["user: Task-\w+"\]$'

  - spec: On the wire, A2A has a card whose url reaches the agent
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The card's url is always localhost.
    observed: '^http://localhost:8000'

  - spec: On the wire, A2A has its card at the address that protocol 0.3.0 names
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The card is served only under the name of older protocol versions.
    observed: '/agent-card\.json answered 404 '

  - spec: On the wire, a chat takes a user message whose content is a list of text parts
    component: agent
    versions: "<=0.8.4"
    reason: A list of content parts is handed to pydantic-ai as it is.
    observed: '^1 \(the requests for the text and then for its parts\)$'

  - spec: An Agent's own memory, with small limits, replays an answer with its question, when a tool call lay between
    component: agent
    versions: "<=0.8.4"
    reason: Tool events count against the context limit, although they are never replayed.
    observed: '^\["assistant: Counted\.", "user: Second-\w+"\]$'

  - spec: An Agent with one MCPServer up and one down still uses the one that is up
    component: agent
    versions: "<=0.8.4"
    reason: One MCPServer that is down fails every run.
    observed: '^\[\] \(what the model was told with a server down\)$'

  - spec: An Agent with assorted tools gives the model a result of a million characters, from a tool that reports progress
    component: agent
    versions: ">=0.5.0 <=0.8.4"
    reason: Newer MCP clients refuse a streamed result above 1 MiB.
    observed: 'exceeded the 1048576 byte limit'
    mayPass: true

  - &noSecondTry
    spec: Delegating to another maker's agent, an Agent tells the model of its mistake, and delegates the second try, after JSON that is cut off
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: A delegation tool allows no retry, and does not check its arguments.
    observed: '^\[\] \(what the model was told after its mistake\)$'
  - <<: *noSecondTry
    spec: Delegating to another maker's agent, an Agent tells the model of its mistake, and delegates the second try, after a wrong key

  - spec: An Agent whose peer has a long name offers it under a name that OpenAI allows, or the name is refused
    component: agent
    versions: "<=0.8.4"
    reason: A peer's name goes into its tool's name at any length.
    observed: 'Name:delegate_to_\S{53}'

  - spec: An Agent whose peer works for more than a minute sends it the job once
    component: agent
    versions: ">=0.4.4 <=0.8.4"
    reason: After 60 seconds a delegation is sent again as a chat.
    observed: '^2\b'

  - spec: An MCPServer's address with a trailing slash answers, or redirects within its route
    component: python-string
    versions: "<=0.8.4"
    reason: FastMCP redirects to a path without the route's prefix.
    observed: '^/mcp$'
    mayPass: true

  - &cutStream
    spec: A ModelAPI shows its caller a stream that broke off with a closed connection
    component: litellm
    versions: "<=1.82.6"
    reason: LiteLLM ends a stream that broke off as if it were whole.
    observed: '^stop \(how the broken stream ended'
    mayPass: true
  - <<: *cutStream
    spec: A ModelAPI shows its caller a stream that broke off short of its length

  - spec: The kaos CLI calls a tool
    component: cli
    versions: "<=0.8.4"
    reason: kaos mcp invoke opens no MCP session.
    observed: 'Missing session ID'

  - spec: The kaos CLI streams an answer that is JSON
    component: cli
    versions: "<=0.8.4"
    reason: Any streamed JSON is taken for progress.
    observed: '''step''|: 1\}' # it crashes on a whole answer, and drops the first chunk of a split one

  - spec: The kaos CLI fails when a sample is not ready in time
    component: cli
    versions: "<=0.8.4"
    reason: A wait that fails still exits with 0.
    observed: '^0 \(Status\)$'

  - spec: The kaos CLI gives a sample's MemoryStore the ModelAPI that --modelapi names
    component: cli
    versions: "<=0.8.4"
    reason: --modelapi leaves out a sample's ModelAPI, which its store still names.
    observed: 'modelAPI: support-modelapi'

  - spec: The kaos CLI writes a manifest with a description that has quotes
    component: cli
    versions: "<=0.8.4"
    reason: The description goes into the YAML unescaped.
    observed: 'did not find expected key'

  - spec: On the wire, a chat reports the tokens that its model used
    component: agent
    versions: "<=0.8.4"
    reason: A reply's usage is always 0.
    observed: '^0 \(the JSON at \$\.usage\.'

  - spec: On the wire, A2A takes a message as protocol 0.3.0 spells it
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: The card names protocol 0.3.0, whose method message/send is unknown.
    observed: '"code":-32601'

  - spec: On the wire, A2A continues the session that the message's own contextId names
    component: agent
    versions: ">=0.4.0 <=0.8.4"
    reason: contextId is read only beside the message, where the protocol does not put it.
    observed: '^false \(whether the task is in that session\)$'

  - spec: On the wire, A2A lists only the tasks in the state that is asked for
    component: agent
    versions: ">=0.4.5 <=0.8.4"
    reason: ListTasks ignores its filter.
    observed: '^\["completed", "failed"\]$'

  - spec: An Agent's own memory gives no event for limit=0, or refuses it
    component: agent
    versions: "<=0.8.4"
    reason: A limit of 0 gives every event.
    observed: '^2 \(the JSON at \$\.total\)$'

  - spec: A MemoryStore on its own volume does not report a failed forget as forgotten
    component: memory-store
    versions: ">=0.7.0 <=0.8.4"
    reason: A soft forget that fails still says forgotten.
    observed: '^true \(the JSON at \$\.forgotten\)$'

  - spec: An Agent with MCP tools lets the model go on after a tool has failed twice in a row
    component: agent
    versions: "<=0.8.4"
    reason: A tool's second failure in a row ends the run, although steps are left.
    observed: '^\[ ?"[^]]*exploded on call 1[^,]*\]$'
