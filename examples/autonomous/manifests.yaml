apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Hosted
  hostedConfig: {model: "smollm2:135m"}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: greenhouse}
spec:
  runtime: python-string
  params: |
    def moisture(bed: str) -> int:
        """How moist a bed is, in percent."""
        return {"tomatoes": 18, "beans": 55}[bed]
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: gardener}
spec:
  modelAPI: model
  model: "smollm2:135m"
  mcpServers: [greenhouse]
  config:
    autonomous: {goal: Keep the beds moist., intervalSeconds: 600}
