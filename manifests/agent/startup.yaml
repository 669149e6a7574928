# A spec adds the goal.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: starter}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  config:
    autonomous: {intervalSeconds: 1, maxIterRuntimeSeconds: 60}
