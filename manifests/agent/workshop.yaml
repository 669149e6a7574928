# A custom agent. The suite gives it a program of acceptance/programs/ to run.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: workshop}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  mcpServers: [shared-tools]
  config: {instructions: Not for a custom agent.}
  container:
    env:
      - {name: SITE, value: "http://mcpserver-shared-recorder:8000/site/workshop"}
      - {name: AGENT_SUB_AGENTS, value: "peer:http://mcpserver-shared-recorder:8000/site/workshop/peer"}
