# An agent with a goal and a token of its own. The spec gives it the goal.
apiVersion: v1
kind: ConfigMap
metadata: {name: badge}
data: {token: "test-token-in-a-file\n"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: self-starter}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  podSpec:
    volumes: [{name: badge, configMap: {name: badge}}]
    containers: [{name: agent, volumeMounts: [{name: badge, mountPath: /badge}]}]
  container:
    env:
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/self-starter/peer"}
      - {name: AGENT_AUTH_TOKEN_FILE, value: "/badge/token"}
