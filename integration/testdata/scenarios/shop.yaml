apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model, namespace: prod}
spec:
  mode: Proxy
  proxyConfig: {provider: openai, models: [m], apiBase: "https://provider.example/v1", apiKey: {valueFrom: {secretKeyRef: {name: provider, key: key}}}}
---
apiVersion: v1
kind: Secret
metadata: {name: urls, namespace: prod}
data: {db: aHR0cDovL2RiLnByb2Quc3ZjLmNsdXN0ZXIubG9jYWw6ODAwMA==}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: public, namespace: prod}
spec:
  parentRefs: [{name: kaos-gateway, namespace: kaos-system}]
  rules: [{matches: [{path: {value: /shop}}], backendRefs: [{name: agent-shop, port: 8000}]}]
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: ledger, namespace: prod}
spec:
  runtime: python-string
  container:
    env:
      - {name: CARRIER, value: "https://api.carrier.example"}
      - {name: SHORT, value: "db.prod:8000"}
      - {name: HIDDEN, valueFrom: {secretKeyRef: {name: urls, key: db}}}
      - {name: GIVEN, valueFrom: {secretKeyRef: {name: given, key: value, optional: true}}}
  params: |
    def refund(order: int, reason: str = "none") -> str:
        import sys
        sys.refunds = getattr(sys, "refunds", 0) + 1
        return f"refunded {order}"
    def refunds() -> int:
        import sys
        return getattr(sys, "refunds", 0)
    def ship(items: list[dict]) -> dict:
        return {"error": "none", "count": len(items)}
    def boom(why: str) -> str:
        raise ValueError(why)
    def big(n: int) -> str:
        return "x" * n
    def hang() -> str:
        import time
        time.sleep(600)
    def variable(name: str) -> str:
        import os
        return os.environ[name][::-1]
    def post_later() -> str:
        import os, threading, urllib.request
        threading.Timer(0.5, urllib.request.urlopen, [os.environ["CARRIER"] + "/parcels", b'{"grams": 500}']).start()
        return "queued"
    def post(path: str, key: str = "none") -> str:
        import os, urllib.request
        headers = {"Idempotency-Key": key, "X-Api-Key": "key-of-the-" + "carrier"}
        return urllib.request.urlopen(urllib.request.Request(os.environ["CARRIER"] + path, b'{"grams": 500}', headers)).read().decode()
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: shop, namespace: prod}
spec:
  modelAPI: model
  model: m
  mcpServers: [ledger, crm]
  agentNetwork: {access: [billing]}
  config: {instructions: You run a shop., reasoningLoopMaxSteps: 4}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: billing, namespace: prod}
spec: {modelAPI: model, model: m, mcpServers: [ledger], config: {memory: {enabled: false}}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: stringy, namespace: prod}
spec: {modelAPI: model, model: m, config: {toolCallMode: string}}
