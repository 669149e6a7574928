# The kubernetes runtime, allowed to read ConfigMaps and nothing else. It runs in a namespace of its own, with these names.
apiVersion: v1
kind: ServiceAccount
metadata: {name: reader}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: reader}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: notice}
data: {text: unset}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: cluster}
spec:
  runtime: kubernetes
  serviceAccountName: reader
