# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: teams.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: Team
    categories:
      - butler
    listKind: TeamList
    plural: teams
    shortNames:
      - tm
    singular: team
  scope: Cluster
  versions:
    - name: v1alpha1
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
          description: People who share clusters. Its name is their namespace.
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
                access:
                  description: Its members.
                  properties:
                    groups:
                      description: Groups.
                      items:
                        properties:
                          name:
                            description: "The group's name at the identity provider."
                            minLength: 1
                            type: string
                          identityProvider:
                            description: "The IdentityProvider that it comes from. Default: any."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          role:
                            description: "Default: viewer."
                            enum:
                              - admin
                              - operator
                              - viewer
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    users:
                      description: People.
                      items:
                        properties:
                          name:
                            description: Their email address.
                            minLength: 1
                            type: string
                          role:
                            description: "Default: viewer."
                            enum:
                              - admin
                              - operator
                              - viewer
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                  type: object
                clusterDefaults:
                  description: "What its clusters get unless they say otherwise, over the platform's."
                  properties:
                    defaultAddons:
                      description: "Addons that `cluster create` adds."
                      items:
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      type: array
                    kubernetesVersion:
                      description: The Kubernetes version.
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                    workerCPU:
                      description: Virtual CPUs of a worker.
                      maximum: 1024
                      minimum: 1
                      type: integer
                    workerCount:
                      description: Machines in a pool.
                      maximum: 5000
                      minimum: 0
                      type: integer
                    workerDiskGi:
                      description: Root disk of a worker, in GiB.
                      maximum: 2147483647
                      minimum: 20
                      type: integer
                    workerMemoryGi:
                      description: Memory of a worker, in GiB.
                      maximum: 2147483647
                      minimum: 2
                      type: integer
                  type: object
                description:
                  description: What it does.
                  minLength: 1
                  type: string
                displayName:
                  description: Its name for people.
                  minLength: 1
                  type: string
                providerConfigRef:
                  description: Where its clusters run unless they say otherwise.
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    namespace:
                      description: "Its namespace. Default: butler-system."
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                  required:
                    - name
                  type: object
                resourceLimits:
                  description: Its quota. An autoscaled pool counts at its maximum.
                  properties:
                    allowedAddons:
                      description: "The only addons that it may enable. Default: any."
                      items:
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      type: array
                    allowedKubernetesVersions:
                      description: "Versions such as v1.34.3, or minors such as v1.34. Default: any."
                      items:
                        pattern: "^v?\\d+\\.\\d+(\\.(\\d+|[x*]))?$"
                        type: string
                      type: array
                    allowedProviders:
                      description: "Names or types of ProviderConfigs. Default: any."
                      items:
                        maxLength: 253
                        pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        type: string
                      type: array
                    deniedAddons:
                      description: Addons that it may not enable.
                      items:
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      type: array
                    maxAddresses:
                      description: "Addresses that all its clusters hold. Default: half of a shared pool, and 32 in each range unless its machines need more."
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxCPUCores:
                      description: Virtual CPUs of all machines, with those of standalone control planes.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxClusters:
                      description: Clusters.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxMemory:
                      description: Memory of all machines.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    maxNodesPerCluster:
                      description: Workers in one cluster.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxStorage:
                      description: Root disks of all machines.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    maxTotalNodes:
                      description: Workers in all clusters.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                  type: object
                secrets:
                  description: "Who can decrypt the team's Secrets."
                  properties:
                    ageRecipients:
                      description: The age public keys that Secrets are encrypted to.
                      items:
                        pattern: "^age1[0-9a-z]{58}$"
                        type: string
                      minItems: 1
                      type: array
                  required:
                    - ageRecipients
                  type: object
              type: object
            status:
              description: What was last seen.
              properties:
                clusterCount:
                  description: Its clusters.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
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
                memberCount:
                  description: Its users and groups.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                observedGeneration:
                  description: The generation that this status describes.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                quotaStatus:
                  description: How near it is to a limit.
                  enum:
                    - OK
                    - Warning
                    - Exceeded
                  type: string
                resourceUsage:
                  description: What counts against its quota.
                  properties:
                    cpu:
                      description: Virtual CPUs.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    memory:
                      description: Memory.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    nodes:
                      description: Workers.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    storage:
                      description: Root disks.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                  type: object
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
