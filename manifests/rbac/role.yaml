# What the suite needs to run in one namespace, with E2E_NAMESPACE:
#   kaos-acceptance role | kubectl -n NAMESPACE apply -f -
# It is bound to the ServiceAccount below. Add your own user to the subjects if you prefer.
apiVersion: v1
kind: ServiceAccount
metadata: {name: kaos-acceptance}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kaos-acceptance}
rules:
  - apiGroups: [kaos.tools]
    resources: [agents, mcpservers, modelapis, memorystores, accessgrants]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, delete]
  - apiGroups: [""]
    resources: [services, pods/log, events, persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kaos-acceptance}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kaos-acceptance}
subjects: [{kind: ServiceAccount, name: kaos-acceptance}]
