# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: platformaddons.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: PlatformAddon
    categories:
      - butler
    listKind: PlatformAddonList
    plural: platformaddons
    shortNames:
      - pa
    singular: platformaddon
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Addon
          jsonPath: ".spec.addon"
          type: string
        - name: Version
          jsonPath: ".spec.version"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: An addon in every tenant cluster that matches a label selector.
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: What is wanted.
              properties:
                addon:
                  description: Its name in the catalog.
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  type: string
                clusterSelector:
                  description: "The TenantClusters that get it. Default: all."
                  properties:
                    matchExpressions:
                      description: Tests that its labels must pass.
                      items:
                        properties:
                          key:
                            description: The label.
                            pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                            type: string
                          operator:
                            description: The test.
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            type: string
                          values:
                            description: For In and NotIn.
                            items:
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                            type: array
                        required:
                          - key
                          - operator
                        type: object
                      type: array
                    matchLabels:
                      additionalProperties:
                        pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        type: string
                      description: Labels that a cluster must have.
                      type: object
                  type: object
                values:
                  description: "Helm values, merged over the catalog's: lists replace, and null removes a default."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesFrom:
                  description: "Secret values, merged over `values`. Teams can then set no values of this addon."
                  items:
                    properties:
                      kind:
                        description: Always Secret.
                        enum:
                          - Secret
                        type: string
                      name:
                        description: A Secret of the platform, in butler-system.
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: string
                      targetPath:
                        description: "The one value to set, such as auth.password. Default: the entry is a values file."
                        minLength: 1
                        type: string
                      valuesKey:
                        description: "Its entry. Default: values.yaml."
                        pattern: "^[-._a-zA-Z0-9]+$"
                        type: string
                    required:
                      - name
                    type: object
                  type: array
                version:
                  description: "The chart's version. Default: the catalog's."
                  pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                  type: string
              required:
                - addon
              type: object
            status:
              description: What was last seen.
              properties:
                conditions:
                  description: What holds now, and why.
                  items:
                    properties:
                      lastTransitionTime:
                        description: When the status last changed.
                        format: date-time
                        pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                        type: string
                      message:
                        description: Why, for people.
                        type: string
                      observedGeneration:
                        description: The generation that it was worked out from.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      reason:
                        description: Why, in one word.
                        minLength: 1
                        type: string
                      status:
                        description: Whether it holds.
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        type: string
                      type:
                        description: What the condition is about.
                        minLength: 1
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - lastTransitionTime
                    type: object
                  type: array
                observedGeneration:
                  description: The generation that this status describes.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
