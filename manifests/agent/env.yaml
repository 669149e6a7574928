apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {town: Tromsø}
---
apiVersion: v1
kind: Secret
metadata: {name: vault}
stringData: {code: "7391"}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: configured}
spec:
  modelAPI: shared-unused-model
  model: unused
  waitForDependencies: false
  container:
    env:
      - {name: TOWN, valueFrom: {configMapKeyRef: {name: settings, key: town}}}
      - {name: DOOR, valueFrom: {secretKeyRef: {name: vault, key: code}}}
      - {name: AGENT_DESCRIPTION, value: "Works in $(TOWN), behind door $(DOOR)."}
