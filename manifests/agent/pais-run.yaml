# Custom agents that "pais run" serves from a file.
apiVersion: v1
kind: ConfigMap
metadata: {name: code}
data:
  wording.py: |
    FIRST = "You are the first."
  two.py: |
    from pydantic_ai import Agent
    from wording import FIRST

    first = Agent(instructions=FIRST)
    second = Agent(instructions="You are the second.")
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: found}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  podSpec:
    volumes: [{name: code, configMap: {name: code}}]
    containers:
      - name: agent
        command: [python, -c, "from pais.cli import app; app()"]
        args: [run, /code/two]
        volumeMounts: [{name: code, mountPath: /code}]
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: named}
spec:
  modelAPI: shared-direct-model
  model: scripted
  waitForDependencies: false
  podSpec:
    volumes: [{name: code, configMap: {name: code}}]
    containers:
      - name: agent
        command: [python, -c, "from pais.cli import app; app()"]
        args: [run, "/code/two.py:second", --host, 0.0.0.0, --port, "8000"]
        volumeMounts: [{name: code, mountPath: /code}]
