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
