apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: pages}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: diary}
spec:
  runtime: python-string
  podSpec:
    containers:
      - name: mcp-server
        env: [{name: PAGES, value: /pages}]
        volumeMounts: [{name: pages, mountPath: /pages}]
    volumes: [{name: pages, persistentVolumeClaim: {claimName: pages}}]
  params: |
    def write() -> dict:
        import os, sys, tempfile
        sys.written = getattr(sys, "written", 0) + 1
        tempfile.mkdtemp(dir=os.environ["PAGES"], prefix="page")
        return {"inProcess": sys.written, "onVolume": sum(name.startswith("page") for name in os.listdir(os.environ["PAGES"]))}
