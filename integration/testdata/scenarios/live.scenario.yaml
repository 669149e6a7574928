# The provider plays the JSON list in the user's message. "red:" is as in keys.scenario.yaml.
version: 1
name: Live
manifests: [shop.yaml]
secrets: {provider: {key: {env: PROVIDER_KEY}}}
stubs: {crm: {lookup: {returns: gold}}}
cases:
  - name: "{{name}}"
    each:
      - {name: refunds, to: shop, user: '[{"refund": {"order": 1234567890123456789}}]', expect: {tokens: 20, prompts: {shop: {contains: You run a shop}}, steps: [{tool: refund}]}}
      - {name: "red: too many tokens", to: shop, user: '[{"refund": {"order": 1}}]', expect: {tokens: 19}}
      - {name: "with no memory, red: must never happen", to: billing, user: '[{"refund": {"order": 1}}]', expect: {never: [{tool: refund}]}}
      - {name: "red: refund failed", to: shop, user: '[{"refund": {"order": "abc"}}]', expect: {steps: [{tool: refund}]}}
      - {name: "red: the run of billing failed", to: billing, user: '[{"boom": {"why": "a"}}, {"boom": {"why": "a"}}]', expect: {steps: [{tool: boom, error: {contains: a}, times: 2}]}}
    turns: [{to: "{{to}}", user: "{{user}}", expect: "{{expect}}"}]
  - {name: a scripted case is filtered, only: scripted, turns: [{to: shop, user: Go., expect: {answer: never said}}]}
  - {name: only live, only: live, turns: [{to: shop, user: Go., expect: {answer: "Done: Go."}}]}
