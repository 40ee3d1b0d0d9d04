# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantclusters.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: TenantCluster
    listKind: TenantClusterList
    plural: tenantclusters
    singular: tenantcluster
    shortNames:
      - tc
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
        - name: Phase
          jsonPath: ".status.phase"
          type: string
        - name: Reason
          jsonPath: ".status.reason"
          type: string
        - name: Version
          jsonPath: ".spec.controlPlane.version"
          type: string
        - name: Provider
          jsonPath: ".spec.providerConfigRef.name"
          type: string
        - name: Ready
          jsonPath: ".status.workerNodesReady"
          type: integer
        - name: Desired
          jsonPath: ".status.workerNodesDesired"
          type: integer
        - name: Endpoint
          jsonPath: ".status.controlPlaneEndpoint"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          type: object
          description: A Kubernetes cluster for workloads.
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
                profile:
                  description: The ClusterProfile that gives it every field which it does not write itself.
                  type: object
                  properties:
                    name:
                      type: string
                      pattern: "^([-a-z0-9]+\\/)?[-a-z0-9]+$"
                      description: "NAME for a profile of the platform, or TEAM/NAME for one of its own team's."
                    revision:
                      description: The revision of the profile that it has. Commands write it, and a rollout moves it.
                      type: string
                      pattern: "^r[0-9a-f]{9}$"
                    defaults:
                      description: The defaults that it has pinned where the profile says nothing. Commands write it.
                      type: string
                      pattern: "^r[0-9a-f]{9}$"
                    without:
                      description: "The profile's fields and pools that it does without, such as machinePools.gpu."
                      type: array
                      items:
                        type: string
                        minLength: 1
                  required:
                    - name
                providerConfigRef:
                  description: "Where its machines run. Default: the team's, the platform's, or the only one."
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
                teamRef:
                  description: The team that owns it, which is also its namespace unless it is imported.
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                  required:
                    - name
                state:
                  description: "Deleted destroys the cluster, and is final. Released leaves it running without Butler. Default: Active."
                  type: string
                  enum:
                    - Active
                    - Deleted
                    - Released
                deletionProtection:
                  description: Refuses deletion until an earlier pull request has lifted it.
                  type: boolean
                expiresAt:
                  description: "After this time, `butleradm sweep` proposes deleting it."
                  type: string
                  format: date-time
                  pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                paused:
                  description: Nothing changes or repairs its machines, control plane or addons. Changes of access still take effect.
                  type: boolean
                restarts:
                  description: "By pool: its machines are replaced if they are older than this. `butlerctl cluster restart` sets it."
                  type: object
                  additionalProperties:
                    type: string
                    format: date-time
                    pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                replacements:
                  description: "By name: the Machines to drain and replace. `butlerctl cluster machine replace` sets it."
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      pool:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        description: Its pool, or control-plane.
                      createdBefore:
                        type: string
                        format: date-time
                        pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                        description: A Machine of this name from a later time is left alone.
                    required:
                      - pool
                      - createdBefore
                maintenanceWindow:
                  description: "When a disruptive wave of a rollout may merge. Default: at any time."
                  type: object
                  properties:
                    days:
                      description: "The days on which it opens. Default: all."
                      minItems: 1
                      type: array
                      items:
                        type: string
                        enum:
                          - Mon
                          - Tue
                          - Wed
                          - Thu
                          - Fri
                          - Sat
                          - Sun
                    start:
                      type: string
                      pattern: "^([01]\\d|2[0-3]):[0-5]\\d$"
                      description: When it opens.
                    duration:
                      type: string
                      pattern: "^(\\d+[hms])+$"
                      description: How long it stays open.
                    timeZone:
                      description: "Such as Europe/Berlin. Default: UTC."
                      type: string
                      minLength: 1
                  required:
                    - start
                    - duration
                bootstrap:
                  description: "What turns machines into Nodes. Default: kubeadm."
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                  type: string
                  enum:
                    - kubeadm
                    - talos
                talos:
                  description: For Talos machines.
                  type: object
                  properties:
                    version:
                      description: "Selects Talos's configuration format; the image decides what runs."
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    installDisk:
                      description: "The disk to install to. Default: the provider's first."
                      type: string
                      minLength: 1
                    installerImage:
                      description: The installer, where it must carry extensions.
                      type: string
                      minLength: 1
                controlPlane:
                  description: The control plane.
                  type: object
                  properties:
                    type:
                      description: "hosted runs as pods in the management cluster, standalone on machines of its own. Default: hosted."
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: is immutable
                      type: string
                      enum:
                        - hosted
                        - standalone
                    version:
                      description: "The cluster's Kubernetes version. Default: the team's, then the platform's."
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    replicas:
                      description: "Copies of the control plane. Default: 2 hosted, 3 standalone."
                      type: integer
                      minimum: 1
                      maximum: 9
                    address:
                      description: "The API server's fixed address: of its Service when hosted, announced by its machines when standalone."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: is immutable
                    certSANs:
                      description: "More names for the API server's certificate."
                      type: array
                      items:
                        type: string
                        pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    certificatesIssuedAfter:
                      description: "Its certificates are renewed if they are older than this. `butlerctl cluster certs rotate` sets it."
                      type: string
                      format: date-time
                      pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                    dataStoreRef:
                      description: "Hosted only: the Steward DataStore that holds its data. Default: default."
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          description: Its name.
                      required:
                        - name
                    exposure:
                      description: "Hosted only: how the API server is reached. Default: the platform's."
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
                    resources:
                      description: "Hosted only: CPU and memory of its pods. Default: the platform's."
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
                    cpu:
                      description: "Standalone only: virtual CPUs of each machine. Default: 2."
                      type: integer
                      minimum: 1
                      maximum: 1024
                    memory:
                      description: "Standalone only: memory of each machine. Default: 4Gi."
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    disk:
                      description: "Root disk of each machine. Default: 50Gi."
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    instanceType:
                      description: "Where machines come in named sizes. Default: the smallest that fits cpu and memory."
                      type: string
                      minLength: 1
                    image:
                      description: "The image that machines boot from. Default: the provider's image for the cluster's version."
                      type: string
                      minLength: 1
                machinePools:
                  description: "The workers. Default: one pool, named default."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        description: Its name. Changing it removes the pool and makes another.
                      replicas:
                        description: "Machines to keep running. Default: 1, unless the pool autoscales."
                        type: integer
                        minimum: 0
                        maximum: 5000
                      autoscaling:
                        description: Leaves the number of machines to the cluster autoscaler.
                        type: object
                        properties:
                          min:
                            type: integer
                            minimum: 0
                            maximum: 5000
                            description: The fewest machines.
                          max:
                            type: integer
                            minimum: 1
                            maximum: 5000
                            description: The most machines.
                        required:
                          - min
                          - max
                      cpu:
                        description: "Virtual CPUs of each machine. Default: 4."
                        type: integer
                        minimum: 1
                        maximum: 1024
                      memory:
                        description: "Memory of each machine. Default: 8Gi."
                        type: string
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      disk:
                        description: "Root disk of each machine. Default: 50Gi."
                        type: string
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      instanceType:
                        description: "Where machines come in named sizes. Default: the smallest that fits cpu and memory."
                        type: string
                        minLength: 1
                      image:
                        description: "The image that machines boot from. Default: the provider's image for the cluster's version."
                        type: string
                        minLength: 1
                      labels:
                        description: Labels of its Nodes.
                        type: object
                        additionalProperties:
                          type: string
                          pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                      taints:
                        description: Taints of its Nodes.
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              type: string
                              pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                              description: The key.
                            value:
                              description: The value.
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            effect:
                              description: What it does to other pods.
                              type: string
                              enum:
                                - NoSchedule
                                - PreferNoSchedule
                                - NoExecute
                          required:
                            - key
                            - effect
                      failureDomain:
                        description: "The provider's zone to place its machines in."
                        type: string
                        minLength: 1
                      rollout:
                        description: How its machines are replaced.
                        type: object
                        properties:
                          strategy:
                            description: Always RollingUpdate. OnDelete is not offered, because the old template leaves Git with the change.
                            type: string
                            enum:
                              - RollingUpdate
                          maxSurge:
                            description: "Extra machines while replacing. Default: 1."
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: "Machines that may be missing while replacing. Default: 0."
                            x-kubernetes-int-or-string: true
                          drainTimeout:
                            description: "How long a Node may take to drain. Default: no limit with Longhorn, else 10m."
                            type: string
                            pattern: "^(\\d+[hms])+$"
                    required:
                      - name
                networking:
                  description: Its networks.
                  type: object
                  properties:
                    podCIDR:
                      description: "Addresses of pods. Default: 10.244.0.0/16."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: is immutable
                    serviceCIDR:
                      description: "Addresses of Services. Default: 10.96.0.0/12."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: is immutable
                    loadBalancerPool:
                      description: Addresses for LoadBalancer Services, on premises.
                      type: object
                      properties:
                        start:
                          type: string
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          description: The first address.
                        end:
                          type: string
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          description: The last address.
                      required:
                        - start
                        - end
                    lbPoolSize:
                      description: How many addresses a command takes from a NetworkPool for that range.
                      type: integer
                      minimum: 1
                      maximum: 4096
                    nodeAddresses:
                      description: Addresses for machines, where the provider has no DHCP.
                      type: object
                      properties:
                        start:
                          type: string
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          description: The first address.
                        end:
                          type: string
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          description: The last address.
                      required:
                        - start
                        - end
                    extraNodeAddresses:
                      description: More ranges for machines. Commands add one when the cluster grows and nodeAddresses cannot.
                      type: array
                      items:
                        type: object
                        properties:
                          start:
                            type: string
                            pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                            description: The first address.
                          end:
                            type: string
                            pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                            description: The last address.
                        required:
                          - start
                          - end
                addons:
                  description: The platform addons, which every cluster gets.
                  type: object
                  properties:
                    cni:
                      description: The pod network.
                      type: object
                      properties:
                        provider:
                          description: Always cilium.
                          type: string
                          enum:
                            - cilium
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    loadBalancer:
                      description: Addresses for LoadBalancer Services, on premises.
                      type: object
                      properties:
                        provider:
                          description: Always metallb.
                          type: string
                          enum:
                            - metallb
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    certManager:
                      description: Certificates.
                      type: object
                      properties:
                        provider:
                          description: Always cert-manager.
                          type: string
                          enum:
                            - cert-manager
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    storage:
                      description: Persistent volumes.
                      type: object
                      properties:
                        provider:
                          description: Always longhorn.
                          type: string
                          enum:
                            - longhorn
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    ingress:
                      description: The ingress controller.
                      type: object
                      properties:
                        provider:
                          description: Always traefik.
                          type: string
                          enum:
                            - traefik
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    gitops:
                      description: "Installs Flux in the cluster, to deploy the team's own repository."
                      type: object
                      properties:
                        provider:
                          description: Always fluxcd.
                          type: string
                          enum:
                            - fluxcd
                        version:
                          description: "The chart's version. Default: the catalog's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        repository:
                          type: object
                          properties:
                            url:
                              type: string
                              pattern: "^(https?:\\/\\/[^\\s@/]+|ssh:\\/\\/[^\\s:/]+(:\\d+)?)\\/\\S+$"
                              description: The clone URL.
                            branch:
                              description: "The branch to follow. Default: main."
                              type: string
                              minLength: 1
                            path:
                              description: "The folder to apply. Default: the root."
                              type: string
                              minLength: 1
                            secretRef:
                              description: "A Secret in the cluster's namespace with Flux's Git credentials."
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
                            - url
                          description: "The team's applications."
                      required:
                        - repository
                minAddonVersions:
                  description: "By addon: the version that a rollout has raised it to. It installs nothing, and gives way to a later version."
                  type: object
                  additionalProperties:
                    type: string
                    pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                timeServers:
                  description: "NTP servers of its machines. Default: the provider's, then the platform's."
                  type: array
                  items:
                    type: string
                    pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                sshAuthorizedKey:
                  description: "An SSH public key for the user `butler` on kubeadm machines. Default: the platform's."
                  type: string
                  minLength: 1
                patches:
                  description: "For platform admins only: edits to its Cluster API objects, after the provider's."
                  type: array
                  items:
                    type: object
                    properties:
                      target:
                        type: object
                        properties:
                          kind:
                            type: string
                            minLength: 1
                            description: The kind of rendered object, such as KubeadmConfigTemplate.
                          pool:
                            description: "Only this pool's objects. The control plane's pool is named control-plane."
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        required:
                          - kind
                        description: The Cluster API objects to change.
                      merge:
                        description: "A JSON merge patch of the object: mappings merge, lists replace, null removes."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      operations:
                        description: "A JSON patch of the object, applied after `merge`."
                        type: array
                        items:
                          type: object
                          properties:
                            op:
                              description: What to do.
                              type: string
                              enum:
                                - add
                                - replace
                                - remove
                            path:
                              type: string
                              pattern: "^\\/"
                              description: Where to do it.
                            value:
                              description: The value to add or replace with.
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                            - op
                            - path
                    required:
                      - target
                templates:
                  description: "By pool, or control-plane: templates that are rendered as they are, in place of Butler's own. `butleradm upgrade` and `butlerctl cluster import` write them."
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      release:
                        description: "The release of Butler that rendered them. Default: none did."
                        type: string
                        pattern: "^\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?$"
                      insteadOf:
                        description: "A digest of Butler's own templates for the pool. The entry holds only while the intent gives the same digest. Imported templates have none, and hold until they are removed."
                        type: string
                        pattern: "^[0-9a-f]{32}$"
                      machine:
                        description: "The machine template. Default: Butler's own."
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            pattern: "^infrastructure\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                            description: Its API version.
                          kind:
                            type: string
                            pattern: "^[A-Z]\\w*Template$"
                            description: Its kind.
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: Its name, which the machines know it by.
                          labels:
                            description: Its labels.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          annotations:
                            description: Its annotations.
                            type: object
                            additionalProperties:
                              type: string
                          spec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: Its spec, as it is applied. Only an imported one takes patches.
                        required:
                          - apiVersion
                          - kind
                          - name
                          - spec
                      bootstrap:
                        description: "Workers only: the bootstrap template. Default: Butler's own."
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            pattern: "^bootstrap\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                            description: Its API version.
                          kind:
                            type: string
                            pattern: "^[A-Z]\\w*Template$"
                            description: Its kind.
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: Its name, which the machines know it by.
                          labels:
                            description: Its labels.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          annotations:
                            description: Its annotations.
                            type: object
                            additionalProperties:
                              type: string
                          spec:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            description: Its spec, as it is applied. Only an imported one takes patches.
                        required:
                          - apiVersion
                          - kind
                          - name
                          - spec
                      config:
                        description: "The control plane only: its kubeadmConfigSpec, or Talos's controlPlaneConfig. Default: Butler's own."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      infrastructure:
                        description: "The control plane only: the spec of the provider's cluster object, which decides the endpoint. Default: Butler's own."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                imported:
                  description: "For platform admins only: the objects of a cluster that Butler did not make. `butlerctl cluster import` writes them."
                  type: object
                  properties:
                    cluster:
                      description: The Cluster.
                      type: object
                      properties:
                        apiVersion:
                          description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                          type: string
                          enum:
                            - cluster.x-k8s.io/v1beta1
                            - cluster.x-k8s.io/v1beta2
                        labels:
                          description: Its labels.
                          type: object
                          additionalProperties:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        annotations:
                          description: Its annotations.
                          type: object
                          additionalProperties:
                            type: string
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    infrastructure:
                      description: "The provider's cluster object, unless a ClusterClass makes it."
                      type: object
                      properties:
                        apiVersion:
                          type: string
                          pattern: "^infrastructure\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                          description: Its API version.
                        kind:
                          type: string
                          pattern: "^[A-Z]\\w*Cluster$"
                          description: Its kind.
                        name:
                          description: "Its name. Default: the cluster's."
                          type: string
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        labels:
                          description: Its labels.
                          type: object
                          additionalProperties:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        annotations:
                          description: Its annotations.
                          type: object
                          additionalProperties:
                            type: string
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                        - apiVersion
                        - kind
                    controlPlane:
                      description: The control plane, unless a ClusterClass makes it.
                      type: object
                      properties:
                        apiVersion:
                          type: string
                          pattern: "^controlplane\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                          description: Its API version.
                        kind:
                          description: Its kind.
                          type: string
                          enum:
                            - KubeadmControlPlane
                            - StewardControlPlane
                            - TalosControlPlane
                        name:
                          description: "Its name. Default: the cluster's."
                          type: string
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                        labels:
                          description: Its labels.
                          type: object
                          additionalProperties:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        annotations:
                          description: Its annotations.
                          type: object
                          additionalProperties:
                            type: string
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                        - apiVersion
                        - kind
                    pools:
                      description: "By pool: its MachineDeployment, or its entry in the Cluster's topology."
                      type: object
                      additionalProperties:
                        type: object
                        properties:
                          apiVersion:
                            description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                            type: string
                            enum:
                              - cluster.x-k8s.io/v1beta1
                              - cluster.x-k8s.io/v1beta2
                          name:
                            description: "Its name. Default: CLUSTER-POOL."
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          labels:
                            description: Its labels.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          annotations:
                            description: Its annotations.
                            type: object
                            additionalProperties:
                              type: string
                          spec:
                            description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                    healthChecks:
                      description: Its MachineHealthChecks.
                      type: array
                      items:
                        type: object
                        properties:
                          apiVersion:
                            description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                            type: string
                            enum:
                              - cluster.x-k8s.io/v1beta1
                              - cluster.x-k8s.io/v1beta2
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: Its name.
                          labels:
                            description: Its labels.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          annotations:
                            description: Its annotations.
                            type: object
                            additionalProperties:
                              type: string
                          spec:
                            description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                    withNamespace:
                      description: Its team may read all of its namespace, while no other team has a cluster there.
                      type: boolean
                    ownAutoscaler:
                      description: It came with a cluster autoscaler, so Butler runs none for it.
                      type: boolean
                    platformAddons:
                      description: "It gets the PlatformAddons that select it, as other clusters do. Default: false."
                      type: boolean
              x-kubernetes-validations:
                - rule: "!has(oldSelf.state) || oldSelf.state != 'Deleted' || (has(self.state) && self.state == 'Deleted')"
                  message: state Deleted is final
              description: What is wanted.
            status:
              type: object
              properties:
                phase:
                  description: Where it is in its life.
                  type: string
                  enum:
                    - Pending
                    - Creating
                    - Provisioning
                    - Installing
                    - Running
                    - Updating
                    - Deleting
                    - Failed
                reason:
                  description: Why it is in that phase, in one word. The Ready condition says more.
                  type: string
                  minLength: 1
                controlPlaneEndpoint:
                  description: "The API server's URL."
                  type: string
                  minLength: 1
                certificateAuthority:
                  description: "The PEM certificate of the API server's CA, for those who can read no Secret."
                  type: string
                  minLength: 1
                kubernetesVersion:
                  description: The version that its control plane runs.
                  type: string
                  minLength: 1
                workerNodesReady:
                  description: Workers that are ready.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                workerNodesDesired:
                  description: Workers that are wanted.
                  type: integer
                  minimum: 0
                  maximum: 2147483647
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
