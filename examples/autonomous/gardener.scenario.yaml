version: 1
name: The gardener
manifests: [manifests.yaml]
cases:
  - name: checks a bed in each iteration
    turns:
      - to: gardener
        iteration: next
        model:
          gardener:
            - call: {tool: moisture, args: {bed: tomatoes}}
            - say: "The tomatoes are at {{result}}%."
        expect:
          answer: The tomatoes are at 18%.
      - to: gardener
        iteration: next
        model:
          gardener:
            - say: Nothing new.
        expect:
          prompts:
            gardener: The tomatoes are at 18%.
  - name: stops a task at its budget
    turns:
      - to: gardener
        task: Check every bed.
        budgets: {maxToolCalls: 2}
        model:
          gardener:
            - call: [{tool: moisture, args: {bed: tomatoes}}, {tool: moisture, args: {bed: beans}}]
            - say: Two beds so far.
        expect:
          state: completed
          answer: {matches: "max_tool_calls \\(2\\)"}
          steps:
            - {tool: moisture, result: 18}
            - {tool: moisture, result: 55}
