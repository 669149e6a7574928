# For a cluster that wants a label on everything, a memory limit, a pull secret and Pod Security "restricted".
overlays:
  - patch:
      metadata: {labels: {team: ai}}
  - kinds: [Agent, MCPServer, ModelAPI]
    patch:
      spec:
        podSpec:
          imagePullSecrets: [{name: registry}]
          securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  - kinds: [Agent]
    patch:
      spec:
        podSpec:
          containers:
            - name: agent
              resources: &limited {limits: {memory: 1Gi}}
              securityContext: &locked {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  - kinds: [MCPServer]
    patch:
      spec:
        podSpec:
          containers: [{name: mcp-server, resources: *limited, securityContext: *locked}]
  - kinds: [ModelAPI]
    patch:
      spec:
        podSpec:
          containers: [{name: model-api, resources: *limited, securityContext: *locked}]
