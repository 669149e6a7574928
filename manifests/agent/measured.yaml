# The suite has it run acceptance/programs/measured_agent.py. Its limits are small, so that its memory is soon full.
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: measured}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  container:
    env:
      - {name: MEMORY_MAX_SESSIONS, value: "10"}
      - {name: MEMORY_MAX_SESSION_EVENTS, value: "4"}
      - {name: AGENT_SUB_AGENTS, value: "again:http://agent-measured:8000"}
