version: 1
overlays:
  - patch:
      metadata: {labels: {team: ai}, annotations: {owner: platform}}
  - kinds: [agent, MCPServer]
    patch:
      spec:
        telemetry: null
        container:
          args: [quiet]
          env: [{name: LOG_LEVEL, value: DEBUG}, {name: REGION, value: north}]
        podSpec: {securityContext: {runAsUser: 1000}}
