apiVersion: kaos.tools/v1alpha1
kind: MCPServer
metadata: {name: lending, namespace: library}
spec:
  runtime: custom
  container:
    image: registry.example/lending:1
    env:
      - {name: DATABASE_URL, value: "postgresql://library@db:5432/library"}
      - {name: PGPASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}
      - {name: REDIS_URL, value: "redis://cache:6379"}
      - {name: CATALOG_URL, value: "https://api.catalog.example"}
