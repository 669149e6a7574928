# Faults in KAOS. docs/kaos-faults.md says how to reproduce each, and docs/known-failures.md explains the format.
failures:
  - &malformedChat
    spec: A chat with an Agent is refused with 400 for a body that is not JSON
    component: agent
    versions: "<=0.8.4"
    reason: The chat endpoint turns every error in reading a request into a 500.
    failure: answered 500 .* to answer with status 400
  - <<: *malformedChat
    spec: A chat with an Agent is refused with 400 for a body that is no object
  - <<: *malformedChat
    spec: A chat with an Agent is refused with 400 for messages that are no list

  - spec: The effects contract holds for the same request id sent twice
    component: agent
    versions: "<=0.8.4"
    reason: SendMessage ignores messageId, so a repeated request runs its tools again.
    failure: 'Effects: "2", Receipts: 2'

  - spec: An autonomous task takes a budget that the request omits from taskConfig
    component: agent
    versions: "<=0.8.4"
    reason: The runtime reads TASK_MAX_* and then uses fixed budgets.
    failure: No budget stopped me\. to equal

  - &separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: an import"
    component: python-string
    versions: "*"
    reason: params runs with separate globals and locals, so a tool cannot see top-level names.
    failure: name '\w+' is not defined
  - <<: *separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: another function"
  - <<: *separateLocals
    spec: "Top-level Python in an MCPServer is visible inside a tool: a constant"

  - spec: Top-level Python in an MCPServer publishes no imported function as a tool
    component: python-string
    versions: "*"
    reason: Every top-level Python function becomes a tool, imported ones too.
    failure: the extra elements were .*"dedent"

  - spec: An Agent whose MCPServer dies during a call ends that run with an error, and recovers
    component: agent
    versions: "<0.5.0"
    reason: The run waits for a reply on an MCP connection that is gone.
    failure: chat/completions.*Client\.Timeout exceeded

  - spec: A manifest with every field gives the Deployment its image, command, arguments and resources for an Agent
    component: operator
    versions: "<=0.1.4"
    reason: Of an Agent's container, only env takes effect.
    failure: kaos-agent.* to equal .*example\.invalid/mine

  - &missingDependency
    spec: The operator makes no Deployment for an Agent that is Waiting for a missing ModelAPI
    component: operator
    versions: "<=0.1.4"
    reason: A missing dependency is reported as Failed, although the Agent recovers by itself.
    failure: phase "Failed", ready false, message "Failed to resolve
  - <<: *missingDependency
    spec: The operator makes no Deployment for an Agent that is Waiting for a missing MCPServer

  - spec: "An Agent's route goes, with the Service, after an edit to expose: false"
    component: operator
    versions: "<=0.8.4"
    reason: The Service and the route stay, so the agent is still reachable.
    failure: the extra elements were .*"HTTPRoute", "Service"

  - &impossibleName
    spec: A name that no Service can have is refused, or else served, when it has 60 characters for an Agent
    component: operator
    versions: "<=0.8.4"
    reason: The name is accepted, and then the Service cannot be created.
    failure: "Failed to create Service: .* is invalid: metadata.name"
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
    failure: status\.ready without its dependency .* true to be false
  - <<: *staleReady
    spec: An Agent and its dependencies are no longer ready after the loss of the MCPServer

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
    failure: Pending to equal .* Failed
  - <<: *crashStaysPending
    spec: An MCPServer whose code cannot load is Failed, and names a missing module
