# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: platformaddons.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: PlatformAddon
    listKind: PlatformAddonList
    plural: platformaddons
    singular: platformaddon
    shortNames:
      - pa
    categories:
      - butler
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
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
          type: object
          description: An addon in every tenant cluster that matches a label selector.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              properties:
                addon:
                  type: string
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  description: Its name in the catalog.
                clusterSelector:
                  description: "The TenantClusters that get it. Default: all."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that a cluster must have.
                      type: object
                      additionalProperties:
                        type: string
                        pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                    matchExpressions:
                      description: Tests that its labels must pass.
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                            description: The label.
                          operator:
                            description: The test.
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            description: For In and NotIn.
                            type: array
                            items:
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        required:
                          - key
                          - operator
                version:
                  description: "The chart's version. Default: the catalog's."
                  type: string
                  pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                values:
                  description: "Helm values, merged over the catalog's: lists replace, and null removes a default."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesFrom:
                  description: "Secret values, merged over `values`. Teams can then set no values of this addon."
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        description: Always Secret.
                        type: string
                        enum:
                          - Secret
                      name:
                        type: string
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        description: A Secret of the platform, in butler-system.
                      valuesKey:
                        description: "Its entry. Default: values.yaml."
                        type: string
                        pattern: "^[-._a-zA-Z0-9]+$"
                      targetPath:
                        description: "The one value to set, such as auth.password. Default: the entry is a values file."
                        type: string
                        minLength: 1
                    required:
                      - name
              required:
                - addon
              description: What is wanted.
            status:
              type: object
              properties:
                conditions:
                  description: What holds now, and why.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        minLength: 1
                        description: What the condition is about.
                      status:
                        description: Whether it holds.
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                        minLength: 1
                        description: Why, in one word.
                      message:
                        description: Why, for people.
                        type: string
                      lastTransitionTime:
                        type: string
                        format: date-time
                        pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                        description: When the status last changed.
                      observedGeneration:
                        description: The generation that it was worked out from.
                        type: integer
                        minimum: 0
                        maximum: 2147483647
                    required:
                      - type
                      - status
                      - reason
                      - lastTransitionTime
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
              description: What was last seen.
