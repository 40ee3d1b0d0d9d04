# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addondefinitions.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: AddonDefinition
    categories:
      - butler
    listKind: AddonDefinitionList
    plural: addondefinitions
    shortNames:
      - ad
    singular: addondefinition
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Category
          jsonPath: ".spec.category"
          type: string
        - name: Version
          jsonPath: ".spec.chart.defaultVersion"
          type: string
        - name: Platform
          jsonPath: ".spec.platform"
          type: boolean
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: An entry of the addon catalog. One with a built-in name replaces that entry.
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
                category:
                  description: Where the catalog lists it.
                  enum:
                    - cni
                    - loadbalancer
                    - storage
                    - certmanager
                    - ingress
                    - networking
                    - observability
                    - backup
                    - gitops
                    - security
                    - dns
                    - database
                    - messaging
                    - service-mesh
                    - other
                  type: string
                chart:
                  description: Its Helm chart.
                  properties:
                    name:
                      description: "The chart's name there."
                      minLength: 1
                      type: string
                    availableVersions:
                      description: "The only other versions that may be named. Default: any."
                      items:
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        type: string
                      type: array
                    defaultVersion:
                      description: The version installed unless another is named.
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                    kubernetesRanges:
                      description: Makes it an error to put the chart on a cluster that it would refuse.
                      items:
                        properties:
                          range:
                            description: "The Kubernetes versions that it installs on, such as \">=1.33\"."
                            minLength: 1
                            type: string
                          version:
                            description: A chart version. It stands for every patch release of its minor version.
                            pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                            type: string
                        required:
                          - version
                          - range
                        type: object
                      type: array
                    repository:
                      description: The Helm repository or OCI registry path.
                      pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                    upgrades:
                      description: "The changes of version that the gate lets through. Default: as for another entry with this chart, else any."
                      properties:
                        downgrades:
                          description: "Whether it may go back to any earlier version. Default: true."
                          type: boolean
                        skipMinors:
                          description: "Whether it may skip a minor version, up or down. Default: true."
                          type: boolean
                      type: object
                  required:
                    - repository
                    - name
                    - defaultVersion
                  type: object
                defaults:
                  description: How it is installed.
                  properties:
                    namespace:
                      description: "The namespace to install into. Default: the addon's name."
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    createNamespace:
                      description: "Creates the namespace if it is missing. Default: true."
                      type: boolean
                    privileged:
                      description: Its pods need the privileged Pod Security level, which Talos does not give unasked.
                      type: boolean
                    releaseName:
                      description: "The Helm release's name. Default: the addon's name."
                      maxLength: 53
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    requiredValues:
                      description: Dotted paths of values that have no working default.
                      items:
                        minLength: 1
                        type: string
                      type: array
                    timeout:
                      description: "How long an install or upgrade may take. Default: 10m."
                      pattern: "^(\\d+[hms])+$"
                      type: string
                    values:
                      description: "Helm values, over the chart's own."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                dependsOn:
                  description: Addons that must be installed first.
                  items:
                    pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    type: string
                  type: array
                description:
                  description: What it is for.
                  minLength: 1
                  type: string
                displayName:
                  description: Its name for people.
                  minLength: 1
                  type: string
                platform:
                  description: Marks an addon that the platform installs and that a team cannot disable.
                  type: boolean
              required:
                - chart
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
