# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantaddons.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: TenantAddon
    listKind: TenantAddonList
    plural: tenantaddons
    singular: tenantaddon
    shortNames:
      - ta
    categories:
      - butler
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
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
          type: object
          description: An addon in one tenant cluster.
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
                clusterRef:
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                  required:
                    - name
                  description: The cluster, in the same namespace.
                addon:
                  type: string
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  description: Its name in the catalog.
                helm:
                  description: "A chart of the team's own, instead of `addon`."
                  type: object
                  properties:
                    repository:
                      type: string
                      pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      description: The Helm repository or OCI registry path.
                    chart:
                      type: string
                      minLength: 1
                      description: "The chart's name there."
                    releaseName:
                      description: "The Helm release's name. Default: the chart's."
                      type: string
                      maxLength: 53
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    namespace:
                      description: "The namespace to install into. Default: the release's name."
                      type: string
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    storageNamespace:
                      description: "Where Helm keeps the release's records. Default: its namespace."
                      type: string
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    createNamespace:
                      description: "Creates the namespace if it is missing. Default: true."
                      type: boolean
                    secretRef:
                      description: "A Secret in the addon's namespace with the repository's credentials."
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          description: Its name.
                      required:
                        - name
                  required:
                    - repository
                    - chart
                version:
                  description: "The chart's version. Default: the catalog's."
                  type: string
                  pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                values:
                  description: "Helm values, merged over the catalog's: lists replace, and null removes a default."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                valuesFrom:
                  description: "Secret values, merged over `values`."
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
                        description: "A Secret in the addon's namespace."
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
                dependsOn:
                  description: Addons of the same cluster to install first, by addon or TenantAddon name.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        description: Its name.
                    required:
                      - name
              required:
                - clusterRef
              description: What is wanted.
            status:
              type: object
              properties:
                phase:
                  description: Where it is in its life.
                  type: string
                  enum:
                    - Pending
                    - Installing
                    - Installed
                    - Upgrading
                    - Uninstalling
                    - Failed
                installedVersion:
                  description: The chart version that is installed.
                  type: string
                  minLength: 1
                message:
                  description: What Helm last said.
                  type: string
                  minLength: 1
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
