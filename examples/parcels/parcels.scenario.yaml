# yaml-language-server: $schema=../../docs/scenario.schema.json
# The desk has maxReadScope: user. The sandbox's stand-in operator allows that; a real KAOS must authenticate its users.
version: 1
name: The parcel shop
manifests: [k8s]
lock: parcels.lock.yaml
secrets:
  provider: {api-key: {env: OPENAI_API_KEY}} # only --live needs it
stubs:
  catalog: # its image is private
    price:
      - {when: {item: box}, returns: {euros: 3}}
      - {raises: no such item}
http:
  carrier:
    replaces: https://api.carrier.example
    routes:
      GET /v1/parcels/7: {returns: {state: in transit}}
      GET /v1/parcels/8: {returns: {state: delivered}}
      GET /v1/parcels/9: {status: 503}
x-quote: &quote {say: "{{result}}"}
cases:
  - name: tracks parcel {{parcel}}
    each: [{parcel: 7, state: in transit}, {parcel: 8, state: delivered}]
    turns:
      - to: desk
        user: Where is parcel {{parcel}}?
        stream: true
        model:
          desk:
            - {say: One moment., call: {tool: track, args: {parcel: "{{parcel}}"}}}
            - say: It is {{result}}.
        expect:
          answer: It is {{state}}.
          order: exact
          steps:
            - {tool: track, args: {parcel: "{{parcel}}"}}
            - {http: carrier, request: "GET /v1/parcels/{{parcel}}"}

  - name: goes on when the carrier is down
    turns:
      - to: desk
        user: Where is parcel 9, and what does a box cost?
        model:
          desk:
            - call: [{tool: track, args: {parcel: 9}}, {tool: price, args: {item: box}}]
            - say: The carrier does not answer. A box costs 3 euros.
        expect:
          order: any
          steps:
            - {tool: price, result: {json: {euros: 3}}}
            - {tool: track, error: {contains: "503"}}

  - name: gives the desk no way to pay
    turns:
      - to: desk
        user: Hello.
        model: {desk: [{say: Hello.}]}
        expect:
          offers:
            desk: {tools: [track, price], peers: [billing]}

  - name: keeps one customer's facts from another
    tags: [privacy]
    turns:
      - {to: desk, as: alice, remember: My door code is 4711.}
      - to: desk
        as: alice
        user: What is my door code?
        model: {desk: [{say: You told me that.}]}
        expect: {prompts: {desk: {contains: "4711"}}}
      - to: desk
        as: bob
        user: What is my door code?
        model: {desk: [{say: I do not know it.}]}
        expect: {prompts: {desk: {not: {contains: "4711"}}}}

  - name: refunds once when the model's provider stumbles
    tags: [billing]
    fresh: true
    turns:
      - to: billing
        user: Refund order 7.
        model:
          billing:
            - call: {tool: refund, args: {order: 7}}
            - fail: {status: 429, times: 2}
            - say: Done.
        expect:
          steps: [{tool: refund, times: 1}]
      - call: {server: ledger, tool: balance, args: {order: 7}}
        expect: {answer: {json: {refunds: 1}}}

  - name: sends a refund to billing
    tags: [billing]
    turns:
      - to: desk
        user: Please refund order 12.
        model:
          desk: [{delegate: {to: billing, task: Refund order 12.}}, *quote]
          billing: [{call: {tool: refund, args: {order: 12}}}, *quote]
        expect:
          answer: {all: [{contains: "12"}, {not: {matches: "(?i)sorry"}}]}
          steps: [{agent: desk, delegate: billing}, {agent: billing, tool: refund, args: {order: 12}}]
          never: [{tool: close_account}]
