# The suite has it run acceptance/programs/openai_caller.py.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: caller}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: OWN_URL, value: "http://agent-caller:8000"}
