# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantaddons.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: TenantAddon
    categories:
      - butler
    listKind: TenantAddonList
    plural: tenantaddons
    shortNames:
      - ta
    singular: tenantaddon
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Cluster
          jsonPath: ".spec.clusterRef.name"
          type: string
        - name: Addon
          jsonPath: ".spec.addon"
          type: string
        - name: Version
          jsonPath: ".spec.version"
          type: string
        - name: Installed
          jsonPath: ".status.installedVersion"
          type: string
        - name: Phase
          jsonPath: ".status.phase"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: An addon in one tenant cluster.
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
                clusterRef:
                  description: The cluster, in the same namespace.
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                  required:
                    - name
                  type: object
                dependsOn:
                  description: Addons of the same cluster to install first, by addon or TenantAddon name.
                  items:
                    properties:
                      name:
                        description: Its name.
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: string
                    required:
                      - name
                    type: object
                  type: array
                helm:
                  description: "A chart of the team's own, instead of `addon`."
                  properties:
                    namespace:
                      description: "The namespace to install into. Default: the release's name."
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    chart:
                      description: "The chart's name there."
                      minLength: 1
                      type: string
                    createNamespace:
                      description: "Creates the namespace if it is missing. Default: true."
                      type: boolean
                    releaseName:
                      description: "The Helm release's name. Default: the chart's."
                      maxLength: 53
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    repository:
                      description: The Helm repository or OCI registry path.
                      pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                    secretRef:
                      description: "A Secret in the addon's namespace with the repository's credentials."
                      properties:
                        name:
                          description: Its name.
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                      required:
                        - name
                      type: object
                    storageNamespace:
                      description: "Where Helm keeps the release's records. Default: its namespace."
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                  required:
                    - repository
                    - chart
                  type: object
                values:
                  description: "Helm values, merged over the catalog's: lists replace, and null removes a default."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesFrom:
                  description: "Secret values, merged over `values`."
                  items:
                    properties:
                      kind:
                        description: Always Secret.
                        enum:
                          - Secret
                        type: string
                      name:
                        description: "A Secret in the addon's namespace."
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
                - clusterRef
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
                installedVersion:
                  description: The chart version that is installed.
                  minLength: 1
                  type: string
                message:
                  description: What Helm last said.
                  minLength: 1
                  type: string
                observedGeneration:
                  description: The generation that this status describes.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                phase:
                  description: Where it is in its life.
                  enum:
                    - Pending
                    - Installing
                    - Installed
                    - Upgrading
                    - Uninstalling
                    - Failed
                  type: string
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
