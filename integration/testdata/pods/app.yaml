apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: tools}
spec:
  runtime: python-string
  podSpec:
    volumes: [{name: data, emptyDir: {}}]
    containers: [{name: mcp-server, volumeMounts: [{name: data, mountPath: /usr/share/app/data}]}]
  params: |
    def value(code: str) -> str:
        """Gives the value of a Python expression, or the kind of its error."""
        import importlib
        names = {name: importlib.import_module(name) for name in ("json", "os", "socket", "ssl", "subprocess")}
        names["httpx"] = importlib.import_module("httpx2")

        def ask(host, port, line):
            with names["socket"].create_connection((host, port), 5) as server:
                server.sendall(line.encode() + b"\n")
                return server.makefile().readline().strip()

        try:
            return str(eval(code, names | {"ask": ask}))
        except Exception as error:
            return type(error).__name__
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: own}
spec: {runtime: custom, container: {image: "registry.example/own:1"}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: dbs
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: "registry.example/db:1", ports: [{containerPort: 25}], readinessProbe: {tcpSocket: {port: 25}}}]
---
apiVersion: v1
kind: Service
metadata: {name: dbs}
spec: {clusterIP: None, selector: {app: db}, ports: [{port: 25}]}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {selector: {app: db}, ports: [{name: a, port: 6379, targetPort: 25}, {name: b, port: 9000}]}
