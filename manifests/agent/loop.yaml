# An agent for each script in the specs of the agentic loop. They start together.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: plain}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: two-entries}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: three-entries}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: old-form}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: several-steps}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: limited}
spec:
  modelAPI: shared-unused-model
  model: unused
  mcpServers: [shared-tools]
  waitForDependencies: false
  config: {reasoningLoopMaxSteps: 2}
