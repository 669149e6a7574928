# Specs script it through DEBUG_MOCK_RESPONSES.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: mocked}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  mcpServers: [shared-tools]
