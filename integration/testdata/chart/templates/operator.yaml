apiVersion: v1
kind: ServiceAccount
metadata: {name: operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: stand-in-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
  - kind: ServiceAccount
    name: operator
    namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  labels: {app.kubernetes.io/name: kaos-operator}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec:
      serviceAccountName: operator
      containers:
        - name: manager
          image: kaos-acceptance/stand-in-operator:1
          args:
            - --gateway={{ .Values.gatewayAPI.gatewayName }}
            - --gateway-namespace={{ .Release.Namespace }}
{{- if .Values.gatewayAPI.createGateway }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: {{ .Values.gatewayAPI.gatewayName }}
spec:
  gatewayClassName: {{ .Values.gatewayAPI.gatewayClassName }}
  listeners:
    - name: http
      protocol: HTTP
      port: {{ .Values.gatewayAPI.listenerPort }}
      allowedRoutes: {namespaces: {from: All}}
{{- end }}
