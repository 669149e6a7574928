apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Proxy
  proxyConfig:
    provider: openai
    models: [gpt-4o-mini]
    apiKey: {valueFrom: {secretKeyRef: {name: openai, key: key}}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: crm}
spec:
  runtime: custom
  container: {image: example.invalid/crm:1}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: ledger}
spec:
  runtime: python-string
  params: |
    def refund(order: int) -> str:
        """Pay an order back."""
        return f"refunded {order}"

    def close_account(customer: str) -> str:
        """Close an account for good."""
        return "closed"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: reception}
spec:
  modelAPI: model
  model: gpt-4o-mini
  mcpServers: [crm]
  agentNetwork: {access: [billing]}
  config: {instructions: You greet customers and pass them on.}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: billing}
spec:
  modelAPI: model
  model: gpt-4o-mini
  mcpServers: [ledger]
  config: {instructions: You handle refunds.}
