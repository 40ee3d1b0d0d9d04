# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantclusters.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: TenantCluster
    categories:
      - butler
    listKind: TenantClusterList
    plural: tenantclusters
    shortNames:
      - tc
    singular: tenantcluster
  scope: Namespaced
  versions:
    - name: v1alpha1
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
          description: A Kubernetes cluster for workloads.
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
                addons:
                  description: The platform addons, which every cluster gets.
                  properties:
                    certManager:
                      description: Certificates.
                      properties:
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        provider:
                          description: Always cert-manager.
                          enum:
                            - cert-manager
                          type: string
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                    cni:
                      description: The pod network.
                      properties:
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        provider:
                          description: Always cilium.
                          enum:
                            - cilium
                          type: string
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                    gitops:
                      description: "Installs Flux in the cluster, to deploy the team's own repository."
                      properties:
                        provider:
                          description: Always fluxcd.
                          enum:
                            - fluxcd
                          type: string
                        repository:
                          description: "The team's applications."
                          properties:
                            branch:
                              description: "The branch to follow. Default: main."
                              minLength: 1
                              type: string
                            path:
                              description: "The folder to apply. Default: the root."
                              minLength: 1
                              type: string
                            secretRef:
                              description: "A Secret in the cluster's namespace with Flux's Git credentials."
                              properties:
                                name:
                                  description: Its name.
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                              required:
                                - name
                              type: object
                            url:
                              description: The clone URL.
                              pattern: "^(https?:\\/\\/[^\\s@/]+|ssh:\\/\\/[^\\s:/]+(:\\d+)?)\\/\\S+$"
                              type: string
                          required:
                            - url
                          type: object
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      required:
                        - repository
                      type: object
                    ingress:
                      description: The ingress controller.
                      properties:
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        provider:
                          description: Always traefik.
                          enum:
                            - traefik
                          type: string
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                    loadBalancer:
                      description: Addresses for LoadBalancer Services, on premises.
                      properties:
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        provider:
                          description: Always metallb.
                          enum:
                            - metallb
                          type: string
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                    storage:
                      description: Persistent volumes.
                      properties:
                        enabled:
                          description: "Only a platform admin may switch it off. Default: true where the provider needs it."
                          type: boolean
                        provider:
                          description: Always longhorn.
                          enum:
                            - longhorn
                          type: string
                        values:
                          description: "Helm values, merged over the catalog's."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: "The chart's version. Default: the catalog's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                  type: object
                bootstrap:
                  description: "What turns machines into Nodes. Default: kubeadm."
                  enum:
                    - kubeadm
                    - talos
                  type: string
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                controlPlane:
                  description: The control plane.
                  properties:
                    address:
                      description: "The API server's fixed address: of its Service when hosted, announced by its machines when standalone."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                      type: string
                      x-kubernetes-validations:
                        - message: is immutable
                          rule: self == oldSelf
                    certSANs:
                      description: "More names for the API server's certificate."
                      items:
                        pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                        type: string
                      type: array
                    certificatesIssuedAfter:
                      description: "Its certificates are renewed if they are older than this. `butlerctl cluster certs rotate` sets it."
                      format: date-time
                      pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                      type: string
                    cpu:
                      description: "Standalone only: virtual CPUs of each machine. Default: 2."
                      maximum: 1024
                      minimum: 1
                      type: integer
                    dataStoreRef:
                      description: "Hosted only: the Steward DataStore that holds its data. Default: default."
                      properties:
                        name:
                          description: Its name.
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                      required:
                        - name
                      type: object
                    disk:
                      description: "Root disk of each machine. Default: 50Gi."
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    exposure:
                      description: "Hosted only: how the API server is reached. Default: the platform's."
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
                    image:
                      description: "The image that machines boot from. Default: the provider's image for the cluster's version."
                      minLength: 1
                      type: string
                    instanceType:
                      description: "Where machines come in named sizes. Default: the smallest that fits cpu and memory."
                      minLength: 1
                      type: string
                    memory:
                      description: "Standalone only: memory of each machine. Default: 4Gi."
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    replicas:
                      description: "Copies of the control plane. Default: 2 hosted, 3 standalone."
                      maximum: 9
                      minimum: 1
                      type: integer
                    resources:
                      description: "Hosted only: CPU and memory of its pods. Default: the platform's."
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
                    type:
                      description: "hosted runs as pods in the management cluster, standalone on machines of its own. Default: hosted."
                      enum:
                        - hosted
                        - standalone
                      type: string
                      x-kubernetes-validations:
                        - message: is immutable
                          rule: self == oldSelf
                    version:
                      description: "The cluster's Kubernetes version. Default: the team's, then the platform's."
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                  type: object
                deletionProtection:
                  description: Refuses deletion until an earlier pull request has lifted it.
                  type: boolean
                expiresAt:
                  description: "After this time, `butleradm sweep` proposes deleting it."
                  format: date-time
                  pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                  type: string
                imported:
                  description: "For platform admins only: the objects of a cluster that Butler did not make. `butlerctl cluster import` writes them."
                  properties:
                    cluster:
                      description: The Cluster.
                      properties:
                        apiVersion:
                          description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                          enum:
                            - cluster.x-k8s.io/v1beta1
                            - cluster.x-k8s.io/v1beta2
                          type: string
                        annotations:
                          additionalProperties:
                            type: string
                          description: Its annotations.
                          type: object
                        labels:
                          additionalProperties:
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            type: string
                          description: Its labels.
                          type: object
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                    controlPlane:
                      description: The control plane, unless a ClusterClass makes it.
                      properties:
                        apiVersion:
                          description: Its API version.
                          pattern: "^controlplane\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                          type: string
                        kind:
                          description: Its kind.
                          enum:
                            - KubeadmControlPlane
                            - StewardControlPlane
                            - TalosControlPlane
                          type: string
                        name:
                          description: "Its name. Default: the cluster's."
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                        annotations:
                          additionalProperties:
                            type: string
                          description: Its annotations.
                          type: object
                        labels:
                          additionalProperties:
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            type: string
                          description: Its labels.
                          type: object
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                        - apiVersion
                        - kind
                      type: object
                    healthChecks:
                      description: Its MachineHealthChecks.
                      items:
                        properties:
                          apiVersion:
                            description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                            enum:
                              - cluster.x-k8s.io/v1beta1
                              - cluster.x-k8s.io/v1beta2
                            type: string
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                            description: Its labels.
                            type: object
                          spec:
                            description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - name
                        type: object
                      type: array
                    infrastructure:
                      description: "The provider's cluster object, unless a ClusterClass makes it."
                      properties:
                        apiVersion:
                          description: Its API version.
                          pattern: "^infrastructure\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                          type: string
                        kind:
                          description: Its kind.
                          pattern: "^[A-Z]\\w*Cluster$"
                          type: string
                        name:
                          description: "Its name. Default: the cluster's."
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                        annotations:
                          additionalProperties:
                            type: string
                          description: Its annotations.
                          type: object
                        labels:
                          additionalProperties:
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            type: string
                          description: Its labels.
                          type: object
                        spec:
                          description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                        - apiVersion
                        - kind
                      type: object
                    ownAutoscaler:
                      description: It came with a cluster autoscaler, so Butler runs none for it.
                      type: boolean
                    platformAddons:
                      description: "It gets the PlatformAddons that select it, as other clusters do. Default: false."
                      type: boolean
                    pools:
                      additionalProperties:
                        properties:
                          apiVersion:
                            description: "Its API version. Default: cluster.x-k8s.io/v1beta2."
                            enum:
                              - cluster.x-k8s.io/v1beta1
                              - cluster.x-k8s.io/v1beta2
                            type: string
                          name:
                            description: "Its name. Default: CLUSTER-POOL."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                            description: Its labels.
                            type: object
                          spec:
                            description: "Its spec, less what the cluster's own fields say. What stands here wins over those."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      description: "By pool: its MachineDeployment, or its entry in the Cluster's topology."
                      type: object
                    withNamespace:
                      description: Its team may read all of its namespace, while no other team has a cluster there.
                      type: boolean
                  type: object
                machinePools:
                  description: "The workers. Default: one pool, named default."
                  items:
                    properties:
                      name:
                        description: Its name. Changing it removes the pool and makes another.
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      autoscaling:
                        description: Leaves the number of machines to the cluster autoscaler.
                        properties:
                          max:
                            description: The most machines.
                            maximum: 5000
                            minimum: 1
                            type: integer
                          min:
                            description: The fewest machines.
                            maximum: 5000
                            minimum: 0
                            type: integer
                        required:
                          - min
                          - max
                        type: object
                      cpu:
                        description: "Virtual CPUs of each machine. Default: 4."
                        maximum: 1024
                        minimum: 1
                        type: integer
                      disk:
                        description: "Root disk of each machine. Default: 50Gi."
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                        type: string
                      failureDomain:
                        description: "The provider's zone to place its machines in."
                        minLength: 1
                        type: string
                      image:
                        description: "The image that machines boot from. Default: the provider's image for the cluster's version."
                        minLength: 1
                        type: string
                      instanceType:
                        description: "Where machines come in named sizes. Default: the smallest that fits cpu and memory."
                        minLength: 1
                        type: string
                      labels:
                        additionalProperties:
                          pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                          type: string
                        description: Labels of its Nodes.
                        type: object
                      memory:
                        description: "Memory of each machine. Default: 8Gi."
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                        type: string
                      replicas:
                        description: "Machines to keep running. Default: 1, unless the pool autoscales."
                        maximum: 5000
                        minimum: 0
                        type: integer
                      rollout:
                        description: How its machines are replaced.
                        properties:
                          drainTimeout:
                            description: "How long a Node may take to drain. Default: no limit with Longhorn, else 10m."
                            pattern: "^(\\d+[hms])+$"
                            type: string
                          maxSurge:
                            description: "Extra machines while replacing. Default: 1."
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: "Machines that may be missing while replacing. Default: 0."
                            x-kubernetes-int-or-string: true
                          strategy:
                            description: Always RollingUpdate. OnDelete is not offered, because the old template leaves Git with the change.
                            enum:
                              - RollingUpdate
                            type: string
                        type: object
                      taints:
                        description: Taints of its Nodes.
                        items:
                          properties:
                            effect:
                              description: What it does to other pods.
                              enum:
                                - NoSchedule
                                - PreferNoSchedule
                                - NoExecute
                              type: string
                            key:
                              description: The key.
                              pattern: "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\\/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"
                              type: string
                            value:
                              description: The value.
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                          required:
                            - key
                            - effect
                          type: object
                        type: array
                    required:
                      - name
                    type: object
                  type: array
                maintenanceWindow:
                  description: "When a disruptive wave of a rollout may merge. Default: at any time."
                  properties:
                    days:
                      description: "The days on which it opens. Default: all."
                      items:
                        enum:
                          - Mon
                          - Tue
                          - Wed
                          - Thu
                          - Fri
                          - Sat
                          - Sun
                        type: string
                      minItems: 1
                      type: array
                    duration:
                      description: How long it stays open.
                      pattern: "^(\\d+[hms])+$"
                      type: string
                    start:
                      description: When it opens.
                      pattern: "^([01]\\d|2[0-3]):[0-5]\\d$"
                      type: string
                    timeZone:
                      description: "Such as Europe/Berlin. Default: UTC."
                      minLength: 1
                      type: string
                  required:
                    - start
                    - duration
                  type: object
                minAddonVersions:
                  additionalProperties:
                    pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    type: string
                  description: "By addon: the version that a rollout has raised it to. It installs nothing, and gives way to a later version."
                  type: object
                networking:
                  description: Its networks.
                  properties:
                    extraNodeAddresses:
                      description: More ranges for machines. Commands add one when the cluster grows and nodeAddresses cannot.
                      items:
                        properties:
                          end:
                            description: The last address.
                            pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                            type: string
                          start:
                            description: The first address.
                            pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                            type: string
                        required:
                          - start
                          - end
                        type: object
                      type: array
                    lbPoolSize:
                      description: How many addresses a command takes from a NetworkPool for that range.
                      maximum: 4096
                      minimum: 1
                      type: integer
                    loadBalancerPool:
                      description: Addresses for LoadBalancer Services, on premises.
                      properties:
                        end:
                          description: The last address.
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          type: string
                        start:
                          description: The first address.
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          type: string
                      required:
                        - start
                        - end
                      type: object
                    nodeAddresses:
                      description: Addresses for machines, where the provider has no DHCP.
                      properties:
                        end:
                          description: The last address.
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          type: string
                        start:
                          description: The first address.
                          pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                          type: string
                      required:
                        - start
                        - end
                      type: object
                    podCIDR:
                      description: "Addresses of pods. Default: 10.244.0.0/16."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      type: string
                      x-kubernetes-validations:
                        - message: is immutable
                          rule: self == oldSelf
                    serviceCIDR:
                      description: "Addresses of Services. Default: 10.96.0.0/12."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      type: string
                      x-kubernetes-validations:
                        - message: is immutable
                          rule: self == oldSelf
                  type: object
                patches:
                  description: "For platform admins only: edits to its Cluster API objects, after the provider's."
                  items:
                    properties:
                      merge:
                        description: "A JSON merge patch of the object: mappings merge, lists replace, null removes."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      operations:
                        description: "A JSON patch of the object, applied after `merge`."
                        items:
                          properties:
                            op:
                              description: What to do.
                              enum:
                                - add
                                - replace
                                - remove
                              type: string
                            path:
                              description: Where to do it.
                              pattern: "^\\/"
                              type: string
                            value:
                              description: The value to add or replace with.
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                            - op
                            - path
                          type: object
                        type: array
                      target:
                        description: The Cluster API objects to change.
                        properties:
                          kind:
                            description: The kind of rendered object, such as KubeadmConfigTemplate.
                            minLength: 1
                            type: string
                          pool:
                            description: "Only this pool's objects. The control plane's pool is named control-plane."
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                        required:
                          - kind
                        type: object
                    required:
                      - target
                    type: object
                  type: array
                paused:
                  description: Nothing changes or repairs its machines, control plane or addons. Changes of access still take effect.
                  type: boolean
                profile:
                  description: The ClusterProfile that gives it every field which it does not write itself.
                  properties:
                    name:
                      description: "NAME for a profile of the platform, or TEAM/NAME for one of its own team's."
                      pattern: "^([-a-z0-9]+\\/)?[-a-z0-9]+$"
                      type: string
                    defaults:
                      description: The defaults that it has pinned where the profile says nothing. Commands write it.
                      pattern: "^r[0-9a-f]{9}$"
                      type: string
                    revision:
                      description: The revision of the profile that it has. Commands write it, and a rollout moves it.
                      pattern: "^r[0-9a-f]{9}$"
                      type: string
                    without:
                      description: "The profile's fields and pools that it does without, such as machinePools.gpu."
                      items:
                        minLength: 1
                        type: string
                      type: array
                  required:
                    - name
                  type: object
                providerConfigRef:
                  description: "Where its machines run. Default: the team's, the platform's, or the only one."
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
                replacements:
                  additionalProperties:
                    properties:
                      createdBefore:
                        description: A Machine of this name from a later time is left alone.
                        format: date-time
                        pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                        type: string
                      pool:
                        description: Its pool, or control-plane.
                        pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                    required:
                      - pool
                      - createdBefore
                    type: object
                  description: "By name: the Machines to drain and replace. `butlerctl cluster machine replace` sets it."
                  type: object
                restarts:
                  additionalProperties:
                    format: date-time
                    pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                    type: string
                  description: "By pool: its machines are replaced if they are older than this. `butlerctl cluster restart` sets it."
                  type: object
                sshAuthorizedKey:
                  description: "An SSH public key for the user `butler` on kubeadm machines. Default: the platform's."
                  minLength: 1
                  type: string
                state:
                  description: "Deleted destroys the cluster, and is final. Released leaves it running without Butler. Default: Active."
                  enum:
                    - Active
                    - Deleted
                    - Released
                  type: string
                talos:
                  description: For Talos machines.
                  properties:
                    installDisk:
                      description: "The disk to install to. Default: the provider's first."
                      minLength: 1
                      type: string
                    installerImage:
                      description: The installer, where it must carry extensions.
                      minLength: 1
                      type: string
                    version:
                      description: "Selects Talos's configuration format; the image decides what runs."
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                  type: object
                teamRef:
                  description: The team that owns it, which is also its namespace unless it is imported.
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                  required:
                    - name
                  type: object
                templates:
                  additionalProperties:
                    properties:
                      bootstrap:
                        description: "Workers only: the bootstrap template. Default: Butler's own."
                        properties:
                          apiVersion:
                            description: Its API version.
                            pattern: "^bootstrap\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                            type: string
                          kind:
                            description: Its kind.
                            pattern: "^[A-Z]\\w*Template$"
                            type: string
                          name:
                            description: Its name, which the machines know it by.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                            description: Its labels.
                            type: object
                          spec:
                            description: Its spec, as it is applied. Only an imported one takes patches.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - apiVersion
                          - kind
                          - name
                          - spec
                        type: object
                      config:
                        description: "The control plane only: its kubeadmConfigSpec, or Talos's controlPlaneConfig. Default: Butler's own."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      infrastructure:
                        description: "The control plane only: the spec of the provider's cluster object, which decides the endpoint. Default: Butler's own."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      insteadOf:
                        description: "A digest of Butler's own templates for the pool. The entry holds only while the intent gives the same digest. Imported templates have none, and hold until they are removed."
                        pattern: "^[0-9a-f]{32}$"
                        type: string
                      machine:
                        description: "The machine template. Default: Butler's own."
                        properties:
                          apiVersion:
                            description: Its API version.
                            pattern: "^infrastructure\\.cluster\\.x-k8s\\.io\\/v\\w+$"
                            type: string
                          kind:
                            description: Its kind.
                            pattern: "^[A-Z]\\w*Template$"
                            type: string
                          name:
                            description: Its name, which the machines know it by.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          annotations:
                            additionalProperties:
                              type: string
                            description: Its annotations.
                            type: object
                          labels:
                            additionalProperties:
                              pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                              type: string
                            description: Its labels.
                            type: object
                          spec:
                            description: Its spec, as it is applied. Only an imported one takes patches.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - apiVersion
                          - kind
                          - name
                          - spec
                        type: object
                      release:
                        description: "The release of Butler that rendered them. Default: none did."
                        pattern: "^\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?$"
                        type: string
                    type: object
                  description: "By pool, or control-plane: templates that are rendered as they are, in place of Butler's own. `butleradm upgrade` and `butlerctl cluster import` write them."
                  type: object
                timeServers:
                  description: "NTP servers of its machines. Default: the provider's, then the platform's."
                  items:
                    pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    type: string
                  type: array
              type: object
              x-kubernetes-validations:
                - message: state Deleted is final
                  rule: "!has(oldSelf.state) || oldSelf.state != 'Deleted' || (has(self.state) && self.state == 'Deleted')"
            status:
              description: What was last seen.
              properties:
                certificateAuthority:
                  description: "The PEM certificate of the API server's CA, for those who can read no Secret."
                  minLength: 1
                  type: string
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
                controlPlaneEndpoint:
                  description: "The API server's URL."
                  minLength: 1
                  type: string
                kubernetesVersion:
                  description: The version that its control plane runs.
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
                    - Creating
                    - Provisioning
                    - Installing
                    - Running
                    - Updating
                    - Deleting
                    - Failed
                  type: string
                reason:
                  description: Why it is in that phase, in one word. The Ready condition says more.
                  minLength: 1
                  type: string
                workerNodesDesired:
                  description: Workers that are wanted.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                workerNodesReady:
                  description: Workers that are ready.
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
