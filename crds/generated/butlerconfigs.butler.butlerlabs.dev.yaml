# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: butlerconfigs.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ButlerConfig
    listKind: ButlerConfigList
    plural: butlerconfigs
    singular: butlerconfig
    shortNames:
      - bc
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
          type: object
          description: Settings of the whole platform. There is at most one, named butler.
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
                multiTenancy:
                  description: How teams are used.
                  type: object
                  properties:
                    mode:
                      description: "Whether every cluster needs a team, may have one, or has none. Default: Optional."
                      type: string
                      enum:
                        - Enforced
                        - Optional
                        - Disabled
                clusterDefaults:
                  description: What a cluster gets unless it or its team says otherwise.
                  type: object
                  properties:
                    kubernetesVersion:
                      description: The Kubernetes version.
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    controlPlane:
                      description: The control plane.
                      type: object
                      properties:
                        type:
                          description: "Default: hosted."
                          type: string
                          enum:
                            - hosted
                            - standalone
                defaultNamespace:
                  description: "The namespace of clusters without a team. Default: butler-tenants."
                  type: string
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                defaultProviderConfigRef:
                  description: Where clusters run unless they or their team say otherwise.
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
                defaultTeamLimits:
                  description: Limits of teams that do not set their own.
                  type: object
                  properties:
                    maxClusters:
                      description: Clusters.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxWorkersPerCluster:
                      description: Workers in one cluster.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxTotalCPU:
                      description: Virtual CPUs of all machines.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxTotalMemory:
                      description: Memory of all machines.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    maxTotalStorage:
                      description: Root disks of all machines.
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    maxTotalAddresses:
                      description: Addresses that all its clusters hold.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                defaultControlPlaneResources:
                  description: CPU and memory of hosted control planes.
                  type: object
                  properties:
                    apiServer:
                      description: For the API server.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                    controllerManager:
                      description: For the controller manager.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                    scheduler:
                      description: For the scheduler.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                controlPlaneExposure:
                  description: How hosted control planes are reached.
                  type: object
                  properties:
                    mode:
                      description: "How the API server is reached. Default: LoadBalancer."
                      type: string
                      enum:
                        - LoadBalancer
                        - Ingress
                        - Gateway
                    hostname:
                      description: "For Ingress and Gateway: a host name, or a wildcard such as *.k8s.example.com, whose * becomes <cluster>.<namespace>."
                      type: string
                      pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    address:
                      description: "For Ingress and Gateway: the address that the host name resolves to."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                    ingressClassName:
                      description: "For Ingress: the class that serves it."
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    controllerType:
                      description: "For Ingress: the controller that passes TLS through. Default: traefik."
                      type: string
                      enum:
                        - traefik
                        - nginx
                        - haproxy
                        - generic
                    gatewayRef:
                      description: "For Gateway: the Gateway with TLS passthrough listeners."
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
                chartRepositories:
                  description: "Where teams' own charts may come from, with all below each. Default: the large public registries, and what a platform admin proposes."
                  type: array
                  items:
                    type: string
                    pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                addonUpgradeExceptions:
                  description: "Changes of version that the gate lets through against a chart's rules."
                  type: array
                  items:
                    type: object
                    properties:
                      addon:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        description: "The addon's name."
                      from:
                        type: string
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        description: The version that it has in Git.
                      to:
                        type: string
                        pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        description: The version that it may go to.
                    required:
                      - addon
                      - from
                      - to
                secrets:
                  description: "Who can decrypt the platform's Secrets."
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
                managementCluster:
                  description: How people reach the management cluster.
                  type: object
                  properties:
                    endpoint:
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      description: "Its API server's URL."
                    certificateAuthority:
                      description: "The PEM certificate of its CA. Default: the system's."
                      type: string
                      pattern: "^(\\s*-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----)+\\s*$"
                  required:
                    - endpoint
                console:
                  description: "What the gate must know of the console. `butleradm console setup` writes it."
                  type: object
                  properties:
                    forgeLogin:
                      description: Its account on the forge. The gate refuses whatever that account proposes unsigned.
                      type: string
                      minLength: 1
                    signingKeys:
                      type: array
                      items:
                        type: string
                        pattern: "^ed25519:[\\w-]{43}$"
                      description: The public keys that it signs proposals with.
                    readsKubeconfigs:
                      description: "Lets it read each cluster's CA, to offer admin kubeconfigs. Default: false."
                      type: boolean
                  required:
                    - signingKeys
                autoApproval:
                  description: "Lets teams' safe changes merge with no person to review them. Default: off."
                  type: object
                  properties:
                    forgeLogin:
                      type: string
                      pattern: "^\\w[\\w.-]*$"
                      description: The account that approves them. It must be used for nothing else.
                    teams:
                      description: "The teams that it is for. Default: all."
                      type: array
                      items:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  required:
                    - forgeLogin
                defaultTimeServers:
                  description: NTP servers of machines.
                  type: array
                  items:
                    type: string
                    pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                sshAuthorizedKey:
                  description: "An SSH public key for the user `butler` on kubeadm machines."
                  type: string
                  minLength: 1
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
