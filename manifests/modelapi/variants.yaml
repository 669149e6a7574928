apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: minimal}
spec:
  mode: Proxy
  proxyConfig: {models: ["*"]}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: wildcard}
spec:
  mode: Proxy
  proxyConfig:
    models: ["openai/*"]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {value: test-key-of-tenant-a}
---
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: custom}
spec:
  mode: Proxy
  proxyConfig:
    models: [alias, from-env]
    configYaml:
      fromString: |
        model_list:
          - model_name: alias
            litellm_params:
              model: openai/behind-the-alias
              api_base: http://mcpserver-shared-recorder:8000/v1
              api_key: os.environ/BACKEND_KEY
          - model_name: from-env
            litellm_params:
              model: os.environ/CHOSEN_MODEL
              api_base: http://mcpserver-shared-recorder:8000/v1
              api_key: os.environ/BACKEND_KEY
  container:
    env:
      - {name: CHOSEN_MODEL, value: openai/chosen-by-env}
      - {name: BACKEND_KEY, valueFrom: {secretKeyRef: {name: shared-keys, key: a}}}
