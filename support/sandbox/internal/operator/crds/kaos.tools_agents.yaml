---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: agents.kaos.tools
spec:
  group: kaos.tools
  names:
    kind: Agent
    listKind: AgentList
    plural: agents
    shortNames:
    - agent
    - agents
    singular: agent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              agentNetwork:
                properties:
                  access:
                    items:
                      type: string
                    type: array
                  expose:
                    default: true
                    type: boolean
                type: object
              config:
                properties:
                  autonomous:
                    properties:
                      enabled:
                        type: boolean
                      goal:
                        type: string
                      intervalSeconds:
                        format: int32
                        maximum: 3600
                        minimum: 0
                        type: integer
                      maxIterRuntimeSeconds:
                        format: int32
                        maximum: 86400
                        minimum: 0
                        type: integer
                    type: object
                  description:
                    type: string
                  instructions:
                    type: string
                  memory:
                    properties:
                      clientParams:
                        properties:
                          rollingSummary:
                            type: boolean
                          tokenBudget:
                            format: int32
                            type: integer
                        type: object
                      contextLimit:
                        format: int32
                        minimum: 1
                        type: integer
                      enabled:
                        default: true
                        type: boolean
                      failureMode:
                        enum:
                        - soft
                        - strict
                        type: string
                      maxReadScope:
                        enum:
                        - session
                        - agent
                        - user
                        type: string
                      maxSessionEvents:
                        format: int32
                        minimum: 1
                        type: integer
                      maxSessions:
                        format: int32
                        minimum: 1
                        type: integer
                      memoryStore:
                        type: string
                      tools:
                        enum:
                        - read
                        - write
                        - all
                        type: string
                      type:
                        enum:
                        - local
                        - remote
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: type remote needs memoryStore, and local forbids it
                      rule: '!has(self.type) || (self.type == ''remote'') == has(self.memoryStore)'
                    - message: tools needs memoryStore
                      rule: '!has(self.tools) || has(self.memoryStore)'
                  reasoningLoopMaxSteps:
                    default: 5
                    format: int32
                    maximum: 20
                    minimum: 1
                    type: integer
                  systemPrompt:
                    type: string
                  taskConfig:
                    properties:
                      maxIterations:
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                      maxRuntimeSeconds:
                        format: int32
                        maximum: 86400
                        minimum: 0
                        type: integer
                      maxToolCalls:
                        format: int32
                        maximum: 10000
                        minimum: 0
                        type: integer
                    type: object
                  telemetry:
                    properties:
                      enabled:
                        type: boolean
                      endpoint:
                        type: string
                    type: object
                  toolCallMode:
                    default: auto
                    enum:
                    - auto
                    - native
                    - string
                    type: string
                type: object
              container:
                properties:
                  args:
                    items:
                      type: string
                    type: array
                  command:
                    items:
                      type: string
                    type: array
                  env:
                    items:
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                        valueFrom:
                          properties:
                            configMapKeyRef:
                              properties:
                                key:
                                  type: string
                                name:
                                  default: ""
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              properties:
                                apiVersion:
                                  type: string
                                fieldPath:
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              properties:
                                key:
                                  type: string
                                optional:
                                  default: false
                                  type: boolean
                                path:
                                  type: string
                                volumeName:
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              properties:
                                containerName:
                                  type: string
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                resource:
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              properties:
                                key:
                                  type: string
                                name:
                                  default: ""
                                  type: string
                                optional:
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  image:
                    type: string
                  resources:
                    properties:
                      claims:
                        items:
                          properties:
                            name:
                              type: string
                            request:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                    type: object
                type: object
              gatewayRoute:
                properties:
                  timeout:
                    pattern: ^([0-9]+(h|m|s|ms)){1,4}$
                    type: string
                type: object
              harness:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              mcpServers:
                items:
                  type: string
                type: array
              model:
                type: string
              modelAPI:
                type: string
              podSpec:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              waitForDependencies:
                default: true
                type: boolean
            required:
            - model
            - modelAPI
            type: object
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              deployment:
                properties:
                  availableReplicas:
                    format: int32
                    type: integer
                  conditions:
                    items:
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        lastUpdateTime:
                          format: date-time
                          type: string
                        message:
                          type: string
                        reason:
                          type: string
                        status:
                          type: string
                        type:
                          type: string
                      type: object
                    type: array
                  readyReplicas:
                    format: int32
                    type: integer
                  replicas:
                    format: int32
                    type: integer
                  updatedReplicas:
                    format: int32
                    type: integer
                type: object
              endpoint:
                type: string
              linkedResources:
                additionalProperties:
                  type: string
                type: object
              message:
                type: string
              phase:
                type: string
              ready:
                type: boolean
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must fit a Service name: at most 57 characters and
            no dots'
          rule: self.metadata.name.matches('^[^.]{1,57}$')
    served: true
    storage: true
    subresources:
      status: {}
