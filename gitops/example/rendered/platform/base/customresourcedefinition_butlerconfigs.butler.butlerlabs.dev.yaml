# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: butlerconfigs.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ButlerConfig
    categories:
      - butler
    listKind: ButlerConfigList
    plural: butlerconfigs
    shortNames:
      - bc
    singular: butlerconfig
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Tenancy
          jsonPath: ".spec.multiTenancy.mode"
          type: string
        - name: Version
          jsonPath: ".spec.clusterDefaults.kubernetesVersion"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: Settings of the whole platform. There is at most one, named butler.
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
                addonUpgradeExceptions:
                  description: "Changes of version that the gate lets through against a chart's rules."
                  items:
                    properties:
                      addon:
                        description: "The addon's name."
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      from:
                        description: The version that it has in Git.
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        type: string
                      to:
                        description: The version that it may go to.
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        type: string
                    required:
                      - addon
                      - from
                      - to
                    type: object
                  type: array
                autoApproval:
                  description: "Lets teams' safe changes merge with no person to review them. Default: off."
                  properties:
                    forgeLogin:
                      description: The account that approves them. It must be used for nothing else.
                      pattern: "^\\w[\\w.-]*$"
                      type: string
                    teams:
                      description: "The teams that it is for. Default: all."
                      items:
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      type: array
                  required:
                    - forgeLogin
                  type: object
                chartRepositories:
                  description: "Where teams' own charts may come from, with all below each. Default: the large public registries, and what a platform admin proposes."
                  items:
                    pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                    type: string
                  type: array
                clusterDefaults:
                  description: What a cluster gets unless it or its team says otherwise.
                  properties:
                    controlPlane:
                      description: The control plane.
                      properties:
                        type:
                          description: "Default: hosted."
                          enum:
                            - hosted
                            - standalone
                          type: string
                      type: object
                    kubernetesVersion:
                      description: The Kubernetes version.
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                  type: object
                console:
                  description: "What the gate must know of the console. `butleradm console setup` writes it."
                  properties:
                    forgeLogin:
                      description: Its account on the forge. The gate refuses whatever that account proposes unsigned.
                      minLength: 1
                      type: string
                    readsKubeconfigs:
                      description: "Lets it read each cluster's CA, to offer admin kubeconfigs. Default: false."
                      type: boolean
                    signingKeys:
                      description: The public keys that it signs proposals with.
                      items:
                        pattern: "^ed25519:[\\w-]{43}$"
                        type: string
                      type: array
                  required:
                    - signingKeys
                  type: object
                controlPlaneExposure:
                  description: How hosted control planes are reached.
                  properties:
                    address:
                      description: "For Ingress and Gateway: the address that the host name resolves to."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                      type: string
                    controllerType:
                      description: "For Ingress: the controller that passes TLS through. Default: traefik."
                      enum:
                        - traefik
                        - nginx
                        - haproxy
                        - generic
                      type: string
                    gatewayRef:
                      description: "For Gateway: the Gateway with TLS passthrough listeners."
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
                    hostname:
                      description: "For Ingress and Gateway: a host name, or a wildcard such as *.k8s.example.com, whose * becomes <cluster>.<namespace>."
                      pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                      type: string
                    ingressClassName:
                      description: "For Ingress: the class that serves it."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    mode:
                      description: "How the API server is reached. Default: LoadBalancer."
                      enum:
                        - LoadBalancer
                        - Ingress
                        - Gateway
                      type: string
                  type: object
                defaultControlPlaneResources:
                  description: CPU and memory of hosted control planes.
                  properties:
                    apiServer:
                      description: For the API server.
                      properties:
                        limits:
                          description: What it may use at most.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                        requests:
                          description: What it is guaranteed.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                      type: object
                    controllerManager:
                      description: For the controller manager.
                      properties:
                        limits:
                          description: What it may use at most.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                        requests:
                          description: What it is guaranteed.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                      type: object
                    scheduler:
                      description: For the scheduler.
                      properties:
                        limits:
                          description: What it may use at most.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                        requests:
                          description: What it is guaranteed.
                          properties:
                            cpu:
                              description: CPU.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                            memory:
                              description: Memory.
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                              type: string
                          type: object
                      type: object
                  type: object
                defaultNamespace:
                  description: "The namespace of clusters without a team. Default: butler-tenants."
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  type: string
                defaultProviderConfigRef:
                  description: Where clusters run unless they or their team say otherwise.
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
                defaultTeamLimits:
                  description: Limits of teams that do not set their own.
                  properties:
                    maxClusters:
                      description: Clusters.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxTotalAddresses:
                      description: Addresses that all its clusters hold.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxTotalCPU:
                      description: Virtual CPUs of all machines.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxTotalMemory:
                      description: Memory of all machines.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    maxTotalStorage:
                      description: Root disks of all machines.
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    maxWorkersPerCluster:
                      description: Workers in one cluster.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                  type: object
                defaultTimeServers:
                  description: NTP servers of machines.
                  items:
                    pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    type: string
                  type: array
                managementCluster:
                  description: How people reach the management cluster.
                  properties:
                    certificateAuthority:
                      description: "The PEM certificate of its CA. Default: the system's."
                      pattern: "^(\\s*-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----)+\\s*$"
                      type: string
                    endpoint:
                      description: "Its API server's URL."
                      pattern: "^https:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                  required:
                    - endpoint
                  type: object
                multiTenancy:
                  description: How teams are used.
                  properties:
                    mode:
                      description: "Whether every cluster needs a team, may have one, or has none. Default: Optional."
                      enum:
                        - Enforced
                        - Optional
                        - Disabled
                      type: string
                  type: object
                secrets:
                  description: "Who can decrypt the platform's Secrets."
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
                sshAuthorizedKey:
                  description: "An SSH public key for the user `butler` on kubeadm machines."
                  minLength: 1
                  type: string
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
