# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addondefinitions.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: AddonDefinition
    listKind: AddonDefinitionList
    plural: addondefinitions
    singular: addondefinition
    shortNames:
      - ad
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
          type: object
          description: An entry of the addon catalog. One with a built-in name replaces that entry.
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
                displayName:
                  description: Its name for people.
                  type: string
                  minLength: 1
                description:
                  description: What it is for.
                  type: string
                  minLength: 1
                category:
                  description: Where the catalog lists it.
                  type: string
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
                platform:
                  description: Marks an addon that the platform installs and that a team cannot disable.
                  type: boolean
                chart:
                  type: object
                  properties:
                    repository:
                      type: string
                      pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      description: The Helm repository or OCI registry path.
                    name:
                      type: string
                      minLength: 1
                      description: "The chart's name there."
                    defaultVersion:
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      description: The version installed unless another is named.
                    availableVersions:
                      description: "The only other versions that may be named. Default: any."
                      type: array
                      items:
                        type: string
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    kubernetesRanges:
                      description: Makes it an error to put the chart on a cluster that it would refuse.
                      type: array
                      items:
                        type: object
                        properties:
                          version:
                            type: string
                            pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                            description: A chart version. It stands for every patch release of its minor version.
                          range:
                            type: string
                            minLength: 1
                            description: "The Kubernetes versions that it installs on, such as \">=1.33\"."
                        required:
                          - version
                          - range
                    upgrades:
                      description: "The changes of version that the gate lets through. Default: as for another entry with this chart, else any."
                      type: object
                      properties:
                        downgrades:
                          description: "Whether it may go back to any earlier version. Default: true."
                          type: boolean
                        skipMinors:
                          description: "Whether it may skip a minor version, up or down. Default: true."
                          type: boolean
                  required:
                    - repository
                    - name
                    - defaultVersion
                  description: Its Helm chart.
                defaults:
                  description: How it is installed.
                  type: object
                  properties:
                    namespace:
                      description: "The namespace to install into. Default: the addon's name."
                      type: string
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    releaseName:
                      description: "The Helm release's name. Default: the addon's name."
                      type: string
                      maxLength: 53
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    createNamespace:
                      description: "Creates the namespace if it is missing. Default: true."
                      type: boolean
                    privileged:
                      description: Its pods need the privileged Pod Security level, which Talos does not give unasked.
                      type: boolean
                    timeout:
                      description: "How long an install or upgrade may take. Default: 10m."
                      type: string
                      pattern: "^(\\d+[hms])+$"
                    values:
                      description: "Helm values, over the chart's own."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    requiredValues:
                      description: Dotted paths of values that have no working default.
                      type: array
                      items:
                        type: string
                        minLength: 1
                dependsOn:
                  description: Addons that must be installed first.
                  type: array
                  items:
                    type: string
                    pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
              required:
                - chart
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
