# For a cluster that wants a label on everything, a memory limit, a pull secret and Pod Security "restricted".
overlays:
  - patch:
      metadata: {labels: {team: ai}}
  - kinds: [Agent, MCPServer, ModelAPI]
    patch:
      spec:
        container: {resources: &limited {limits: {memory: 1Gi}}}
        podSpec:
          imagePullSecrets: [{name: registry}]
          securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  - kinds: [Agent]
    patch:
      spec:
        podSpec:
          containers: [{name: agent, securityContext: &locked {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
  - kinds: [MCPServer]
    patch:
      spec:
        podSpec:
          containers: [{name: mcp-server, securityContext: *locked}]
  - kinds: [ModelAPI] # KAOS ignores its container.resources
    patch:
      spec:
        podSpec:
          containers: [{name: model-api, resources: *limited, securityContext: *locked}]
