# Traefik as a pod and a Service, labelled as Envoy Gateway labels its own.
# The sandbox fills in the variables.
apiVersion: v1
kind: Namespace
metadata: {name: kaos-gateway-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: traefik, namespace: kaos-gateway-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: traefik}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: traefik, namespace: kaos-gateway-system}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: traefik}
spec: {controllerName: traefik.io/gateway-controller}
---
apiVersion: v1
kind: Secret
metadata: {name: traefik, namespace: kaos-gateway-system}
stringData: {traefik.yaml: $DEFAULT_CERT}
---
apiVersion: v1
kind: Pod
metadata: {name: traefik, namespace: kaos-gateway-system, labels: {app: traefik}}
spec:
  serviceAccountName: traefik
  restartPolicy: Never
  volumes: [{name: config, secret: {secretName: traefik}}]
  containers:
    - name: traefik
      image: traefik
      ports: [{name: http, containerPort: $PORT, hostPort: $PORT}]
      readinessProbe: {tcpSocket: {port: http}}
      volumeMounts: [{name: config, mountPath: /config}]
      args:
        - --entryPoints.http.address=127.0.0.1:$PORT
        - --providers.kubernetesGateway=true
        - --providers.providersThrottleDuration=50ms
        - --providers.kubernetesGateway.throttleDuration=50ms
        - --providers.file.filename=/config/traefik.yaml
        - --providers.file.watch=false
        - --serversTransport.maxIdleConnsPerHost=-1
        - --global.checkNewVersion=false
        - --global.sendAnonymousUsage=false
        - --log.noColor=true
---
apiVersion: v1
kind: Service
metadata:
  name: traefik
  namespace: kaos-gateway-system
  labels: {gateway.envoyproxy.io/owning-gateway-name: kaos-gateway}
spec:
  selector: {app: traefik}
  ports: [{name: http, port: 80, targetPort: http}]
---
# The rest is left out where a chart installs KAOS.
apiVersion: v1
kind: Namespace
metadata: {name: kaos-system}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: kaos-gateway, namespace: kaos-system}
spec:
  gatewayClassName: traefik
  listeners: [{name: http, protocol: HTTP, port: $PORT, allowedRoutes: {namespaces: {from: All}}}]
