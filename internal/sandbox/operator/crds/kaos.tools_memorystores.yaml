---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: memorystores.kaos.tools
spec:
  group: kaos.tools
  names:
    kind: MemoryStore
    listKind: MemoryStoreList
    plural: memorystores
    shortNames:
    - memstore
    - memstores
    singular: memorystore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.engine
      name: Engine
      type: string
    - jsonPath: .spec.storage.type
      name: Storage
      type: string
    - jsonPath: .status.ready
      name: Ready
      type: boolean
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
              defaultFailureMode:
                default: soft
                enum:
                - soft
                - strict
                type: string
              engine:
                default: mem0
                enum:
                - mem0
                type: string
              gatewayRoute:
                properties:
                  timeout:
                    pattern: ^([0-9]+(h|m|s|ms)){1,4}$
                    type: string
                type: object
              longTerm:
                properties:
                  defaultTopK:
                    format: int32
                    minimum: 1
                    type: integer
                  enabled:
                    type: boolean
                  extraction:
                    properties:
                      concurrency:
                        default: 4
                        format: int32
                        minimum: 1
                        type: integer
                      maxRetries:
                        format: int32
                        minimum: 0
                        type: integer
                      systemPrompt:
                        type: string
                    type: object
                  rerank:
                    type: boolean
                  scoreThreshold:
                    maximum: 1
                    minimum: 0
                    type: number
                type: object
              maxReadScope:
                default: agent
                enum:
                - session
                - agent
                - user
                type: string
              mediumTerm:
                properties:
                  compactionTarget:
                    format: int32
                    minimum: 0
                    type: integer
                  compactionTrigger:
                    format: int32
                    minimum: 0
                    type: integer
                  digestRetention:
                    format: int32
                    minimum: 1
                    type: integer
                  enabled:
                    type: boolean
                  systemPrompt:
                    type: string
                type: object
              models:
                properties:
                  embedding:
                    properties:
                      model:
                        type: string
                      modelAPI:
                        type: string
                    required:
                    - model
                    - modelAPI
                    type: object
                  summarization:
                    properties:
                      model:
                        type: string
                      modelAPI:
                        type: string
                    required:
                    - model
                    - modelAPI
                    type: object
                required:
                - embedding
                - summarization
                type: object
              replicas:
                format: int32
                minimum: 1
                type: integer
              requestConcurrency:
                format: int32
                minimum: 1
                type: integer
              shortTerm:
                properties:
                  hardEventCap:
                    format: int32
                    minimum: 1
                    type: integer
                  tokenBudget:
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              storage:
                properties:
                  external:
                    properties:
                      collection:
                        type: string
                      connectionSecretRef:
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
                      embeddingDims:
                        default: 1536
                        format: int32
                        minimum: 1
                        type: integer
                      provider:
                        default: pgvector
                        enum:
                        - pgvector
                        type: string
                    required:
                    - connectionSecretRef
                    type: object
                  local:
                    properties:
                      collection:
                        type: string
                      persistentVolume:
                        properties:
                          size:
                            default: 5Gi
                            type: string
                        type: object
                      provider:
                        default: chroma
                        enum:
                        - chroma
                        type: string
                    type: object
                  type:
                    enum:
                    - local
                    - external
                    type: string
                required:
                - type
                type: object
                x-kubernetes-validations:
                - message: type external needs storage.external
                  rule: self.type != 'external' || has(self.external)
              telemetry:
                properties:
                  enabled:
                    default: false
                    type: boolean
                  endpoint:
                    type: string
                type: object
            required:
            - models
            - storage
            type: object
            x-kubernetes-validations:
            - message: local storage allows one of replicas
              rule: self.storage.type != 'local' || !has(self.replicas) || self.replicas
                <= 1
            - message: compactionTarget must be below compactionTrigger, and that
                at most tokenBudget
              rule: '[self.?shortTerm.?tokenBudget.orValue(4096)].all(budget, [self.?mediumTerm.?compactionTrigger.orValue(0)].all(trigger,
                [self.?mediumTerm.?compactionTarget.orValue(0)].all(target, trigger
                <= budget && (target > 0 ? target : budget > 1 ? budget / 2 : 1) <
                (trigger > 0 ? trigger : budget))))'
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
    served: true
    storage: true
    subresources:
      status: {}
