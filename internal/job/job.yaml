# What the job command applies. It fills in the words in capitals.
{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME, namespace: OWN}}
---
{apiVersion: v1, kind: Secret, metadata: {name: NAME, namespace: OWN}, data: DATA}
---
# To find the gateway, the versions of KAOS's parts, and what stands behind a Service that a scenario may reach.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
rules:
  - {apiGroups: [gateway.networking.k8s.io], resources: [gateways, gatewayclasses], verbs: [get]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}
subjects: [{kind: ServiceAccount, name: NAME, namespace: OWN}]
---
# These rules are for agents that are already deployed. A run that deploys gets those of manifests/rbac/role.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: NAME}
rules:
  - {apiGroups: [kaos.tools], resources: [agents], verbs: [get]}
  - {apiGroups: [gateway.networking.k8s.io], resources: [httproutes], verbs: [get]}
  - {apiGroups: [""], resources: [pods, pods/log], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: NAME}
subjects: [{kind: ServiceAccount, name: NAME, namespace: OWN}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: NAME, namespace: OWN}
spec:
  backoffLimit: 0
  template:
    metadata: {annotations: {kubectl.kubernetes.io/default-container: suite}} # for kubectl logs, beside a sidecar
    spec:
      restartPolicy: Never
      serviceAccountName: NAME
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: suite
          image: IMAGE
          args: [in-job]
          env: ENV
          resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 2Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: input, mountPath: /input, readOnly: true}, {name: scratch, mountPath: /tmp}]
      volumes: [{name: input, secret: {secretName: NAME}}, {name: scratch, emptyDir: {}}]
