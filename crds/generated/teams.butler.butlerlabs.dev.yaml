# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: teams.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: Team
    listKind: TeamList
    plural: teams
    singular: team
    shortNames:
      - tm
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
        - name: Display
          jsonPath: ".spec.displayName"
          type: string
        - name: Clusters
          jsonPath: ".status.clusterCount"
          type: integer
        - name: Quota
          jsonPath: ".status.quotaStatus"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          type: object
          description: People who share clusters. Its name is their namespace.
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
                  description: What it does.
                  type: string
                  minLength: 1
                access:
                  description: Its members.
                  type: object
                  properties:
                    users:
                      description: People.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: Their email address.
                          role:
                            description: "Default: viewer."
                            type: string
                            enum:
                              - admin
                              - operator
                              - viewer
                        required:
                          - name
                    groups:
                      description: Groups.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            minLength: 1
                            description: "The group's name at the identity provider."
                          role:
                            description: "Default: viewer."
                            type: string
                            enum:
                              - admin
                              - operator
                              - viewer
                          identityProvider:
                            description: "The IdentityProvider that it comes from. Default: any."
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        required:
                          - name
                providerConfigRef:
                  description: Where its clusters run unless they say otherwise.
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                    namespace:
                      description: "Its namespace. Default: butler-system."
                      type: string
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  required:
                    - name
                clusterDefaults:
                  description: "What its clusters get unless they say otherwise, over the platform's."
                  type: object
                  properties:
                    kubernetesVersion:
                      description: The Kubernetes version.
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    workerCount:
                      description: Machines in a pool.
                      type: integer
                      minimum: 0
                      maximum: 5000
                    workerCPU:
                      description: Virtual CPUs of a worker.
                      type: integer
                      minimum: 1
                      maximum: 1024
                    workerMemoryGi:
                      description: Memory of a worker, in GiB.
                      type: integer
                      minimum: 2
                      maximum: 2147483647
                    workerDiskGi:
                      description: Root disk of a worker, in GiB.
                      type: integer
                      minimum: 20
                      maximum: 2147483647
                    defaultAddons:
                      description: "Addons that `cluster create` adds."
                      type: array
                      items:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                secrets:
                  description: "Who can decrypt the team's Secrets."
                  type: object
                  properties:
                    ageRecipients:
                      minItems: 1
                      type: array
                      items:
                        type: string
                        pattern: "^age1[0-9a-z]{58}$"
                      description: The age public keys that Secrets are encrypted to.
                  required:
                    - ageRecipients
                resourceLimits:
                  description: Its quota. An autoscaled pool counts at its maximum.
                  type: object
                  properties:
                    maxClusters:
                      description: Clusters.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxNodesPerCluster:
                      description: Workers in one cluster.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxTotalNodes:
                      description: Workers in all clusters.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxCPUCores:
                      description: Virtual CPUs of all machines, with those of standalone control planes.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxMemory:
                      description: Memory of all machines.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    maxStorage:
                      description: Root disks of all machines.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    maxAddresses:
                      description: "Addresses that all its clusters hold. Default: half of a shared pool, and 32 in each range unless its machines need more."
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    allowedKubernetesVersions:
                      description: "Versions such as v1.34.3, or minors such as v1.34. Default: any."
                      type: array
                      items:
                        type: string
                        pattern: "^v?\\d+\\.\\d+(\\.(\\d+|[x*]))?$"
                    allowedProviders:
                      description: "Names or types of ProviderConfigs. Default: any."
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    allowedAddons:
                      description: "The only addons that it may enable. Default: any."
                      type: array
                      items:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    deniedAddons:
                      description: Addons that it may not enable.
                      type: array
                      items:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
              description: What is wanted.
            status:
              type: object
              properties:
                clusterCount:
                  description: Its clusters.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                memberCount:
                  description: Its users and groups.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                quotaStatus:
                  description: How near it is to a limit.
                  type: string
                  enum:
                    - OK
                    - Warning
                    - Exceeded
                resourceUsage:
                  description: What counts against its quota.
                  type: object
                  properties:
                    nodes:
                      description: Workers.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    cpu:
                      description: Virtual CPUs.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    memory:
                      description: Memory.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    storage:
                      description: Root disks.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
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
