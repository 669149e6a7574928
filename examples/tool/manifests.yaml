apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  mode: Hosted
  hostedConfig: {model: "smollm2:135m"}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: shop}
spec:
  runtime: python-string
  params: |
    def postage(grams: int) -> str:
        """The price of sending a parcel."""
        if grams > 2000:
            raise ValueError("too heavy")
        return f"{3 + grams // 500} euros"
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: shop}
spec:
  modelAPI: model
  model: "smollm2:135m"
  mcpServers: [shop]
  config:
    instructions: You quote postage.
