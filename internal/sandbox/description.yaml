# Lets every user of the sandbox read which of its parts are real.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kaos-sandbox, namespace: kube-public}
rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [kaos-sandbox], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: kaos-sandbox, namespace: kube-public}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kaos-sandbox}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}]
