# A case with "red:" in its name must fail with those words as its cause. Every other case that is not filtered must pass.
version: 1
name: Keys
include: [common/world.yaml]
stubs:
  crm:
    lookup: [{when: {id: 7}, returns: {plan: gold}}, {returns: pending, times: 2}, {when: {id: 1}, raises: unknown}]
    slow: {returns: late, delay: 300ms}
http:
  carrier:
    replaces: https://api.carrier.example
    routes:
      POST /parcels: [{when: {grams: 500}, returns: {id: 7}}]
      POST /down: {status: 503}
x-ok: &ok {say: ok}
x-quote: &quote {say: "{{ result }}"}
x-refund: &refund {call: {tool: refund, args: {order: "7"}}}
x-boom: &boom {call: {tool: boom, args: {why: disk full}}}
x-post: &post {call: {tool: post, args: {path: /parcels}}}
x-hello: &hello {to: shop, user: Hello., model: {shop: [*ok]}}
x-refunds: &refunds {to: shop, user: Go., model: {shop: [*refund, {call: {tool: lookup, args: {id: 7}}}, *ok]}}
cases:
  - name: "{{name}}"
    each:
      - {name: "red: the answer differs", expect: {answer: {not: {any: [ok, other]}}}}
      - {name: "red: the model of shop received", expect: {prompts: {shop: {not: {contains: run a shop}}}}}
      - {name: "red: an expectation could not be seen", expect: {answer: {judge: mumbles}}}
      - {name: "judge, red: the answer differs", expect: {answer: {judge: is false}}}
      - {name: "command, red: the answer differs", expect: {answer: {command: [grep, -q, absent]}}}
      - {name: "red: must fail, and did not", expect: {fails: true}}
      - {name: offers, expect: {offers: {shop: {peers: [billing], tools: [slow, lookup, refund, refunds, ship, boom, big, hang, variable, post_later, post]}}}}
      - {name: "red: was also offered billing", expect: {offers: {shop: {peers: []}}}}
      - {name: matchers, expect: {steps: [], tokens: 1, within: 1h, answer: {all: [{judge: is true}, {command: [grep, -q, '"text":"ok"']}, {not: {json: {}}}]}}}
    turns: [{<<: *hello, expect: "{{expect}}"}]
  - name: "{{name}}"
    each:
      - {name: any order, expect: {order: any, steps: [{tool: lookup, result: {json: {plan: gold}}}, {tool: refund, times: 1, args: {order: 7, reason: none}}]}}
      - {name: exact order, expect: {order: exact, steps: [{tool: refund}, {tool: lookup}], never: [{tool: refund, args: {order: 8}}]}}
      - {name: "red: step 2 did not happen in this order", expect: {steps: [{tool: lookup}, {tool: refund}]}}
      - {name: "red: step 2 has no call of its own", expect: {order: any, steps: [{tool: refund}, {tool: refund}]}}
      - {name: "exact, red: this step is not expected", expect: {order: exact, steps: [{tool: refund}]}}
      - {name: "no step, red: this step is not expected", expect: {steps: []}}
      - {name: "red: happened 1 times, and not 2", expect: {steps: [{tool: refund, times: 2}]}}
      - {name: "as the tool takes it, red: must never happen", expect: {never: [{tool: refund, args: {order: 7}}]}}
      - {name: "a matcher in args, red: must never happen", expect: {never: [{tool: refund, args: {order: {matches: ^7}}}]}}
    turns: [{<<: *refunds, expect: "{{expect}}"}]
  - name: "{{name}}"
    each:
      - {name: every digit, never: {tool: refund, args: {order: 1234567890123456700}}}
      - {name: "inside a list, red: must never happen", never: {tool: ship, args: {items: [{sku: knife}]}}}
    turns:
      - to: shop
        user: Go.
        model: {shop: [{say: Wait., call: [{tool: refund, args: {order: 1234567890123456789}}, {tool: ship, args: {items: [{sku: knife, count: 1}]}}]}, *ok]}
        expect: {steps: [{tool: ship, result: {contains: none}}], never: ["{{never}}"], prompts: {shop: Wait.}}
  - name: "{{name}}"
    each:
      - {name: users and sessions are apart, as: bob, session: first, saw: {not: {contains: secret}}}
      - {name: another session, as: alice, session: second, saw: {not: {contains: secret}}}
      - {name: "the same session, red: received", as: alice, session: first, saw: {not: {contains: secret}}}
    turns:
      - {<<: *hello, user: My secret., headers: {X-Principal: alice}, session: first}
      - {<<: *hello, as: "{{as}}", session: "{{session}}", expect: {prompts: {shop: "{{saw}}"}}}
  - name: a result lasts into the next turn
    turns:
      - {to: shop, user: Go., model: {shop: [*refund, *ok]}}
      - {to: shop, user: Go., stream: true, model: {shop: [*quote]}, expect: {answer: refunded 7}}
  - name: "{{name}}"
    each:
      - {name: a model that recovers, replies: [{fail: 429}, *ok], expect: {answer: ok}}
      - {name: a model that fails, replies: [{fail: {status: 500, times: always}}], expect: {fails: true}}
      - {name: a failure that the answer describes, replies: [{fail: 400}], expect: {answer: {contains: "400"}}}
      - {name: "a model, red: the run of shop failed", replies: [{fail: 400}], expect: {answer: {not: ok}}}
      - {name: "red: reply 2 of shop was left unused", replies: [*ok, {fail: 429}], expect: {answer: ok}}
      - {name: "red: the turn took too long", replies: [{say: ok, delay: 300ms}], expect: {within: 200ms}}
      - {name: "a slow stub, red: the turn took too long", replies: [{call: {tool: slow}}, *ok], expect: {within: 200ms}}
      - {name: raw arguments, replies: [{call: {tool: refund, raw: "{oops"}}, *refund, *ok], expect: {steps: [{tool: refund, times: 1}]}}
      - {name: "raw, red: step 1 did not happen", replies: [{call: {tool: refund, raw: "{oops"}}, *ok], expect: {steps: [{tool: refund}]}}
      - {name: an invented tool, replies: [{call: {tool: erase, invented: true}}, *ok], expect: {steps: [{tool: erase, error: {contains: erase}}]}}
      - {name: "red: refund is marked as invented", replies: [{call: {tool: refund, args: {order: 1}, invented: true}}, *ok], expect: {answer: ok}}
      - {name: "the last call of a run that dies, red: boom failed", replies: [{call: {tool: boom, args: {why: first}}}, *boom], expect: {fails: true, steps: [{tool: boom, error: {contains: first}}]}}
      - {name: "at the step limit, red: step 1 did not happen", replies: [*refund, *refund, *refund, *refund], expect: {fails: true, steps: [{tool: refund, error: no}]}}
      - {name: "red: MiB", replies: [{call: {tool: big, args: {n: 5000000}}}, *ok], expect: {answer: ok}}
      - {name: stubs in turn, replies: [{call: {tool: lookup}}, {call: {tool: lookup}}, {call: {tool: lookup, args: {id: 1}}}, *ok], expect: {steps: [{tool: lookup, result: pending, times: 2}, {tool: lookup, error: unknown}]}}
      - {name: "red: has no entry left", replies: [{call: {tool: lookup}}, {call: {tool: lookup}}, {call: {tool: lookup}}, *ok], expect: {answer: ok}}
      - {name: an outside API, replies: [{call: {tool: post, args: {path: /parcels}}}, *quote], expect: {answer: {json: {id: 7}}, steps: [{agent: shop, http: carrier, request: POST /parcels, args: {grams: 500}}]}}
      - {name: "an API, red: must never happen", replies: [{call: {tool: post, args: {path: /down}}}, *ok], expect: {steps: [{tool: post, error: {contains: "503"}}], never: [{http: carrier}]}}
      - {name: "a query, red: must never happen", replies: [{call: {tool: post, args: {path: "/parcels?a=1&b=2"}}}, *ok], expect: {never: [{http: carrier, request: "POST /parcels?b=2"}]}}
      - {name: "any answer, red: the run of shop failed", replies: [{fail: 400}], expect: {answer: {matches: .+}}}
      - {name: a part of a result, replies: [*post, {call: {tool: refund, args: {order: "{{result.id}}"}}}, *ok], expect: {steps: [{tool: post, save: {id: $.id}}, {tool: refund, args: {order: {gte: "{{id}}", lt: 8}}}]}}
      - {name: "red: has no value in the newest result", replies: [*post, {say: "{{result.ids[0]}}"}], expect: {answer: 7}}
      - {name: "red: id could not be saved", replies: [*post, *ok], expect: {steps: [{tool: post, save: {id: $.no}}]}}
      - {name: "a header, red: with X-Api-Key: \"[redacted]\"", replies: [*post, *ok], expect: {steps: [{http: carrier, headers: {X-Api-Key: {contains: other}}}]}}
      - {name: "red: has no route", replies: [{call: {tool: post, args: {path: /other}}}, *ok], expect: {answer: ok}}
    turns: [{to: shop, user: Go., model: {shop: "{{replies}}"}, expect: "{{expect}}"}]
  - name: "{{name}}"
    each:
      - {name: a worker's crash, steps: [{delegate: billing, error: {matches: .}}, {agent: billing, tool: boom, error: {contains: disk}}]}
      - {name: "red: the delegation to billing failed", steps: [{tool: boom, error: {contains: disk}}]}
    turns: [{to: shop, user: Go., model: {shop: [{delegate: {to: billing, task: Go.}}, *ok], billing: [*boom, *boom]}, expect: {steps: "{{steps}}"}}]
  - name: "red: had not ended: billing calls hang"
    turns: [{to: shop, user: Go., timeout: 2s, model: {shop: [{delegate: {to: billing, task: Go.}}, *ok], billing: [{call: {tool: hang}}, *ok]}}]
  - {name: "a task in string mode, red: the run of stringy failed", turns: [{to: stringy, task: Go., model: {stringy: [{fail: 500}]}}]}
  - name: the case after one that hung
    turns: [{to: shop, user: Go., timeout: 1m, model: {shop: [{delegate: {to: billing, task: Go.}}, *quote], billing: [*refund, *quote]}, expect: {answer: refunded 7}}]
  - {name: "without fresh, red: the answer differs", turns: [&count {call: {server: ledger, tool: refunds}, expect: {answer: 0}}]}
  - {name: fresh, fresh: true, tags: [slow], turns: [*count]}
  - {name: "a late request, red: must never happen", turns: [{call: {server: ledger, tool: post_later}, expect: {never: [{http: carrier}]}}]}
  - {name: the case in which it comes, turns: [{to: shop, user: Go., model: {shop: [{say: ok, delay: 2s}]}, expect: {steps: [], never: [{http: carrier}]}}]}
  - name: a saved value reaches a later turn
    turns:
      - {call: {server: crm, tool: lookup, args: {id: 7}}, save: {plan: $.plan}}
      - to: shop
        user: Send it as {{plan}}.
        model: {shop: [{call: {tool: post, args: {path: /parcels, key: "{{plan}}"}}}, *ok]}
        expect: {prompts: {shop: Send it as gold.}, steps: [{http: carrier, headers: {idempotency-key: gold}}]}
  - name: a direct call names the user no more than an agent's does
    turns:
      - {<<: *refunds, as: alice, expect: &nameless {never: [{tool: refund, headers: {X-Principal: alice}}]}}
      - {call: {server: ledger, tool: refund, args: {order: 7}}, as: alice, expect: *nameless}
  - {name: a live case is filtered, only: live, turns: [{to: shop, user: No reply is scripted.}]}
  - {name: only scripted, only: scripted, turns: [*hello]}
  - name: "a stopped server, red: the run of shop failed"
    turns: [{stop: MCPServer/ledger}, {to: shop, user: Go.}]
  - {name: the case after an outage, turns: [*count, *refunds]}
  - {name: "red: the call of boom failed", turns: [{call: {server: ledger, tool: boom, args: {why: no}}}]}
  - name: "{{name}} is as it should be"
    each: [{name: SHORT, backwards: {not: {contains: dorp}}}, {name: HIDDEN, backwards: {contains: -e2e-soak.bd}}, {name: GIVEN, backwards: terces-nevig}]
    turns: [{call: {server: ledger, tool: variable, args: {name: "{{name}}"}}, expect: {answer: "{{backwards}}"}}]
