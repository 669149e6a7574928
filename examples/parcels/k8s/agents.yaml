apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: desk, namespace: parcels}
spec:
  modelAPI: openai
  model: gpt-4o-mini
  mcpServers: [tracking, catalog]
  agentNetwork: {access: [billing]}
  config:
    instructions: You answer for a parcel shop. Send refunds to billing.
    # The scope "user" needs a KAOS that authenticates its users. With its default values, KAOS marks this Agent as Failed.
    memory: {type: remote, memoryStore: customers, maxReadScope: user}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: billing, namespace: parcels}
spec:
  modelAPI: openai
  model: gpt-4o-mini
  mcpServers: [ledger]
  config: {instructions: You refund orders. You never close an account.}
