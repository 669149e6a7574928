apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: {{ .Release.Name }}}
spec: {modelAPI: model, model: m, mcpServers: [coder], config: {instructions: {{ .Values.instructions | quote }}}}
