# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterbootstraps.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ClusterBootstrap
    categories:
      - butler
    listKind: ClusterBootstrapList
    plural: clusterbootstraps
    shortNames:
      - cb
    singular: clusterbootstrap
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Cluster
          jsonPath: ".spec.cluster.name"
          type: string
        - name: Provider
          jsonPath: ".spec.provider"
          type: string
        - name: Phase
          jsonPath: ".status.phase"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: The management cluster, which runs Talos.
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
                cluster:
                  description: The cluster.
                  properties:
                    name:
                      description: "The cluster's name, which starts its machines' names."
                      pattern: "^[a-z]([-a-z0-9]{0,46}[a-z0-9])?$"
                      type: string
                    controlPlane:
                      description: "The control-plane machines. Default: three, or one for single-node, with 4 CPUs, 8192 MiB and 50 GiB."
                      properties:
                        cpu:
                          description: Virtual CPUs.
                          maximum: 128
                          minimum: 1
                          type: integer
                        diskGB:
                          description: Root disk, in GiB.
                          maximum: 2147483647
                          minimum: 10
                          type: integer
                        extraDisks:
                          description: More disks.
                          items:
                            properties:
                              sizeGB:
                                description: Its size, in GiB.
                                maximum: 2147483647
                                minimum: 1
                                type: integer
                              storageClass:
                                description: "Where it is stored. Default: the provider's."
                                minLength: 1
                                type: string
                            required:
                              - sizeGB
                            type: object
                          type: array
                        instanceType:
                          description: "Clouds only. Default: the smallest that has that many CPUs and that much memory."
                          minLength: 1
                          type: string
                        labels:
                          additionalProperties:
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            type: string
                          description: Labels of the virtual machine.
                          type: object
                        memoryMB:
                          description: Memory, in MiB.
                          maximum: 2147483647
                          minimum: 1024
                          type: integer
                        replicas:
                          description: "How many: an odd number."
                          maximum: 9
                          minimum: 1
                          type: integer
                      required:
                        - replicas
                        - cpu
                        - memoryMB
                        - diskGB
                      type: object
                    controlPlaneEndpoint:
                      description: "The API server's stable address, on port 6443. A single node can do without: it then uses its own."
                      pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                      type: string
                    kubernetesVersion:
                      description: "The Kubernetes version that it starts with. Default: v1.34.3."
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                    topology:
                      description: "Default: ha."
                      enum:
                        - ha
                        - single-node
                      type: string
                    workers:
                      description: "The workers. Default: none, and workloads run on the control plane."
                      properties:
                        cpu:
                          description: Virtual CPUs.
                          maximum: 128
                          minimum: 1
                          type: integer
                        diskGB:
                          description: Root disk, in GiB.
                          maximum: 2147483647
                          minimum: 10
                          type: integer
                        extraDisks:
                          description: More disks.
                          items:
                            properties:
                              sizeGB:
                                description: Its size, in GiB.
                                maximum: 2147483647
                                minimum: 1
                                type: integer
                              storageClass:
                                description: "Where it is stored. Default: the provider's."
                                minLength: 1
                                type: string
                            required:
                              - sizeGB
                            type: object
                          type: array
                        image:
                          description: "The image that new workers boot. Existing ones keep theirs. Default: talos.image."
                          minLength: 1
                          type: string
                        instanceType:
                          description: "Clouds only. Default: the smallest that has that many CPUs and that much memory."
                          minLength: 1
                          type: string
                        labels:
                          additionalProperties:
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                            type: string
                          description: Labels of the virtual machine.
                          type: object
                        memoryMB:
                          description: Memory, in MiB.
                          maximum: 2147483647
                          minimum: 1024
                          type: integer
                        replicas:
                          description: How many. The highest numbers go first.
                          maximum: 100
                          minimum: 0
                          type: integer
                      required:
                        - replicas
                        - cpu
                        - memoryMB
                        - diskGB
                      type: object
                  required:
                    - name
                  type: object
                network:
                  description: Its networks.
                  properties:
                    controlPlaneTarget:
                      description: "Clouds only: the load balancer's target group, backend pool or instance group, which control-plane machines join."
                      minLength: 1
                      type: string
                    loadBalancerPool:
                      description: Addresses for LoadBalancer Services.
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
                    publicAddresses:
                      description: "Clouds only: gives each machine a public address too. Default: false."
                      type: boolean
                    serviceCIDR:
                      description: "Addresses of Services. Default: 10.96.0.0/12."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      type: string
                    vipInterface:
                      description: "The interface that announces it. Default: the physical one."
                      pattern: "^[A-Za-z0-9][\\w.-]{0,14}$"
                      type: string
                    virtualIP:
                      description: "Whether the machines announce the endpoint; if not, you supply a load balancer. Default: true for an IP address outside a cloud."
                      type: boolean
                  type: object
                paused:
                  description: Stops work on it.
                  type: boolean
                provider:
                  description: The infrastructure.
                  enum:
                    - harvester
                    - nutanix
                    - proxmox
                    - aws
                    - azure
                    - gcp
                  type: string
                providerRef:
                  description: "Its ProviderConfig. Default: the only one of that type."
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
                talos:
                  description: The operating system.
                  properties:
                    configPatches:
                      description: "A JSON patch of each machine's main configuration document. A value that is JSON text is read as JSON."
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
                          role:
                            description: "Only these machines. Default: all."
                            enum:
                              - control-plane
                              - worker
                            type: string
                          value:
                            description: The value to add or replace with.
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                          - op
                          - path
                        type: object
                      maxItems: 100
                      type: array
                    image:
                      description: "The image to boot, as the provider names it. Default: the one that it lists for that version."
                      minLength: 1
                      type: string
                    installDisk:
                      description: "The disk to install to. Default: the provider's boot disk."
                      pattern: "^\\/dev\\/\\S+$"
                      type: string
                    installerImage:
                      description: "The installer. Default: the schematic's, else Sidero Labs' own."
                      pattern: "^[a-z0-9][\\w.:/@-]*$"
                      type: string
                    registryMirrors:
                      additionalProperties:
                        pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                        type: string
                      description: For each registry, the URL that machines pull its images from.
                      type: object
                    schematic:
                      description: "The Image Factory schematic of the machines' image, which chooses the installer."
                      pattern: "^[0-9a-f]{64}$"
                      type: string
                    version:
                      description: "The Talos version. Default: that of the provider's Talos image, else v1.12.6."
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      type: string
                  type: object
              required:
                - provider
                - cluster
              type: object
              x-kubernetes-validations:
                - message: provider is immutable
                  rule: "self.?provider.hasValue() == oldSelf.?provider.hasValue() && (!self.?provider.hasValue() || self.provider == oldSelf.provider)"
                - message: providerRef is immutable
                  rule: "self.?providerRef.hasValue() == oldSelf.?providerRef.hasValue() && (!self.?providerRef.hasValue() || self.providerRef == oldSelf.providerRef)"
                - message: cluster.name is immutable
                  rule: "self.?cluster.?name.hasValue() == oldSelf.?cluster.?name.hasValue() && (!self.?cluster.?name.hasValue() || self.cluster.name == oldSelf.cluster.name)"
                - message: cluster.topology is immutable
                  rule: "self.?cluster.?topology.hasValue() == oldSelf.?cluster.?topology.hasValue() && (!self.?cluster.?topology.hasValue() || self.cluster.topology == oldSelf.cluster.topology)"
                - message: cluster.controlPlaneEndpoint is immutable
                  rule: "self.?cluster.?controlPlaneEndpoint.hasValue() == oldSelf.?cluster.?controlPlaneEndpoint.hasValue() && (!self.?cluster.?controlPlaneEndpoint.hasValue() || self.cluster.controlPlaneEndpoint == oldSelf.cluster.controlPlaneEndpoint)"
                - message: cluster.kubernetesVersion is immutable
                  rule: "self.?cluster.?kubernetesVersion.hasValue() == oldSelf.?cluster.?kubernetesVersion.hasValue() && (!self.?cluster.?kubernetesVersion.hasValue() || self.cluster.kubernetesVersion == oldSelf.cluster.kubernetesVersion)"
                - message: cluster.controlPlane is immutable
                  rule: "self.?cluster.?controlPlane.hasValue() == oldSelf.?cluster.?controlPlane.hasValue() && (!self.?cluster.?controlPlane.hasValue() || self.cluster.controlPlane == oldSelf.cluster.controlPlane)"
                - message: network.podCIDR is immutable
                  rule: "self.?network.?podCIDR.hasValue() == oldSelf.?network.?podCIDR.hasValue() && (!self.?network.?podCIDR.hasValue() || self.network.podCIDR == oldSelf.network.podCIDR)"
                - message: network.serviceCIDR is immutable
                  rule: "self.?network.?serviceCIDR.hasValue() == oldSelf.?network.?serviceCIDR.hasValue() && (!self.?network.?serviceCIDR.hasValue() || self.network.serviceCIDR == oldSelf.network.serviceCIDR)"
                - message: network.virtualIP is immutable
                  rule: "self.?network.?virtualIP.hasValue() == oldSelf.?network.?virtualIP.hasValue() && (!self.?network.?virtualIP.hasValue() || self.network.virtualIP == oldSelf.network.virtualIP)"
                - message: network.vipInterface is immutable
                  rule: "self.?network.?vipInterface.hasValue() == oldSelf.?network.?vipInterface.hasValue() && (!self.?network.?vipInterface.hasValue() || self.network.vipInterface == oldSelf.network.vipInterface)"
                - message: network.publicAddresses is immutable
                  rule: "self.?network.?publicAddresses.hasValue() == oldSelf.?network.?publicAddresses.hasValue() && (!self.?network.?publicAddresses.hasValue() || self.network.publicAddresses == oldSelf.network.publicAddresses)"
                - message: network.controlPlaneTarget is immutable
                  rule: "self.?network.?controlPlaneTarget.hasValue() == oldSelf.?network.?controlPlaneTarget.hasValue() && (!self.?network.?controlPlaneTarget.hasValue() || self.network.controlPlaneTarget == oldSelf.network.controlPlaneTarget)"
                - message: talos is immutable
                  rule: "self.?talos.hasValue() == oldSelf.?talos.hasValue() && (!self.?talos.hasValue() || self.talos == oldSelf.talos)"
                - message: cluster.workers.cpu is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?cpu.hasValue() == oldSelf.?cluster.?workers.?cpu.hasValue() && (!self.?cluster.?workers.?cpu.hasValue() || self.cluster.workers.cpu == oldSelf.cluster.workers.cpu))"
                - message: cluster.workers.memoryMB is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?memoryMB.hasValue() == oldSelf.?cluster.?workers.?memoryMB.hasValue() && (!self.?cluster.?workers.?memoryMB.hasValue() || self.cluster.workers.memoryMB == oldSelf.cluster.workers.memoryMB))"
                - message: cluster.workers.diskGB is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?diskGB.hasValue() == oldSelf.?cluster.?workers.?diskGB.hasValue() && (!self.?cluster.?workers.?diskGB.hasValue() || self.cluster.workers.diskGB == oldSelf.cluster.workers.diskGB))"
                - message: cluster.workers.instanceType is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?instanceType.hasValue() == oldSelf.?cluster.?workers.?instanceType.hasValue() && (!self.?cluster.?workers.?instanceType.hasValue() || self.cluster.workers.instanceType == oldSelf.cluster.workers.instanceType))"
                - message: cluster.workers.extraDisks is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?extraDisks.hasValue() == oldSelf.?cluster.?workers.?extraDisks.hasValue() && (!self.?cluster.?workers.?extraDisks.hasValue() || self.cluster.workers.extraDisks == oldSelf.cluster.workers.extraDisks))"
                - message: cluster.workers.labels is immutable while there are workers
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?labels.hasValue() == oldSelf.?cluster.?workers.?labels.hasValue() && (!self.?cluster.?workers.?labels.hasValue() || self.cluster.workers.labels == oldSelf.cluster.workers.labels))"
                - message: the last worker cannot be removed
                  rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || !(self.?cluster.?workers.?replicas.orValue(0) == 0)"
                - message: a single-node cluster has no workers
                  rule: "self.cluster.?topology.orValue('ha') == 'ha' || self.?cluster.?workers.?replicas.orValue(0) == 0"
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
                controlPlaneEndpoint:
                  description: "The API server's URL."
                  minLength: 1
                  type: string
                failureMessage:
                  description: Why it failed, for people.
                  minLength: 1
                  type: string
                failureReason:
                  description: Why it failed, in one word.
                  minLength: 1
                  type: string
                machines:
                  description: Each of its machines.
                  items:
                    properties:
                      name:
                        description: The name of its MachineRequest and its Node.
                        minLength: 1
                        type: string
                      ipAddress:
                        description: Its address.
                        minLength: 1
                        type: string
                      message:
                        description: What it waits for, or what went wrong.
                        minLength: 1
                        type: string
                      phase:
                        description: How far it has come.
                        enum:
                          - Provisioning
                          - Booting
                          - Configuring
                          - Configured
                          - Ready
                          - Draining
                          - Deleting
                          - Failed
                        type: string
                      role:
                        description: control-plane or worker.
                        minLength: 1
                        type: string
                    required:
                      - name
                      - role
                      - phase
                    type: object
                  type: array
                observedGeneration:
                  description: The generation that this status describes.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                phase:
                  description: How far it has come.
                  enum:
                    - Pending
                    - ProvisioningMachines
                    - ConfiguringTalos
                    - BootstrappingCluster
                    - InstallingAddons
                    - Ready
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
