# Version 1, with every key. It must keep opening whole.
version: 1
name: Every key
manifests: [format-1-manifests.yaml]
skip: [ClusterRole/wide]
stubs:
  crm:
    lookup: {returns: '{"plan": "gold"}'}
    erase: {raises: not allowed}
cases:
  - name: a chat
    turns:
      - to: boss
        user: Refund order 7.
        model:
          boss:
            - call: {tool: lookup, args: {since: 2026-01-02}}
            - call: [{tool: erase}, {tool: lookup}]
            - delegate: {to: clerk, task: Refund it.}
            - say: "{{result}}"
          clerk:
            - say: 7
        expect:
          answer: 7 # a comment stays
          steps:
            - {agent: boss, tool: lookup, args: {since: 2026-01-02}, result: {contains: gold}}
            - {tool: erase, error: {matches: ^not}}
            - {delegate: clerk}
          never:
            - {agent: clerk, tool: erase}
          prompts:
            boss: Refund order 7.
  - name: a task and an iteration
    turns:
      - to: boss
        task: Tidy up.
        budgets: {maxIterations: 1, maxToolCalls: 2, maxRuntimeSeconds: 30, intervalSeconds: 0.5}
        model:
          boss:
            - say: Tidy.
        expect: {state: completed}
      - to: clerk
        iteration: next
        model:
          clerk:
            - say: Filed.
