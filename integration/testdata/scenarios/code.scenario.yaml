# A case with "red:" in its name must fail with those words as its cause. Every other case must pass.
version: 1
name: Code mode
manifests: [code.yaml, {chart: chart, values: [values.yaml], release: shop}]
skip: [ModelAPI/model]
cases:
  - name: "{{name}}"
    each:
      - {name: an inner call, expect: {steps: [{agent: shop, tool: cancel, args: {order: 4}}], prompts: {shop: {contains: From the values}}}}
      - {name: "red: must never happen", expect: {never: [{tool: up_cancel}]}}
      - {name: "red: no agent offers", expect: {never: [{tool: cancle}]}}
      - {name: "red: takes no argument", expect: {never: [{tool: cancel, args: {ordr: 1}}]}}
      - {name: "red: is a matcher misspelt", expect: {never: [{tool: cancel, args: {order: {contain: 4}}}]}}
      - {name: "red: did not receive", expect: {prompts: {shop: {contains: From the chart}}}}
    turns:
      - to: shop
        user: Go.
        model: {shop: [{call: {tool: execute, args: {code: "return await call_tool('up_cancel', {'order': 4})"}}}, {say: ok}]}
        expect: "{{expect}}"
