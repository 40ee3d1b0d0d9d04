# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterbootstraps.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ClusterBootstrap
    listKind: ClusterBootstrapList
    plural: clusterbootstraps
    singular: clusterbootstrap
    shortNames:
      - cb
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
          type: object
          description: The management cluster, which runs Talos.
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
                provider:
                  description: The infrastructure.
                  type: string
                  enum:
                    - harvester
                    - nutanix
                    - proxmox
                    - aws
                    - azure
                    - gcp
                providerRef:
                  description: "Its ProviderConfig. Default: the only one of that type."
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
                cluster:
                  type: object
                  properties:
                    name:
                      type: string
                      pattern: "^[a-z]([-a-z0-9]{0,46}[a-z0-9])?$"
                      description: "The cluster's name, which starts its machines' names."
                    topology:
                      description: "Default: ha."
                      type: string
                      enum:
                        - ha
                        - single-node
                    controlPlaneEndpoint:
                      description: "The API server's stable address, on port 6443. A single node can do without: it then uses its own."
                      type: string
                      pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    kubernetesVersion:
                      description: "The Kubernetes version that it starts with. Default: v1.34.3."
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    controlPlane:
                      description: "The control-plane machines. Default: three, or one for single-node, with 4 CPUs, 8192 MiB and 50 GiB."
                      type: object
                      properties:
                        replicas:
                          type: integer
                          minimum: 1
                          maximum: 9
                          description: "How many: an odd number."
                        cpu:
                          type: integer
                          minimum: 1
                          maximum: 128
                          description: Virtual CPUs.
                        memoryMB:
                          type: integer
                          minimum: 1024
                          maximum: 2147483647
                          description: Memory, in MiB.
                        diskGB:
                          type: integer
                          minimum: 10
                          maximum: 2147483647
                          description: Root disk, in GiB.
                        instanceType:
                          description: "Clouds only. Default: the smallest that has that many CPUs and that much memory."
                          type: string
                          minLength: 1
                        extraDisks:
                          description: More disks.
                          type: array
                          items:
                            type: object
                            properties:
                              sizeGB:
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                description: Its size, in GiB.
                              storageClass:
                                description: "Where it is stored. Default: the provider's."
                                type: string
                                minLength: 1
                            required:
                              - sizeGB
                        labels:
                          description: Labels of the virtual machine.
                          type: object
                          additionalProperties:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                      required:
                        - replicas
                        - cpu
                        - memoryMB
                        - diskGB
                    workers:
                      description: "The workers. Default: none, and workloads run on the control plane."
                      type: object
                      properties:
                        replicas:
                          type: integer
                          minimum: 0
                          maximum: 100
                          description: How many. The highest numbers go first.
                        cpu:
                          type: integer
                          minimum: 1
                          maximum: 128
                          description: Virtual CPUs.
                        memoryMB:
                          type: integer
                          minimum: 1024
                          maximum: 2147483647
                          description: Memory, in MiB.
                        diskGB:
                          type: integer
                          minimum: 10
                          maximum: 2147483647
                          description: Root disk, in GiB.
                        instanceType:
                          description: "Clouds only. Default: the smallest that has that many CPUs and that much memory."
                          type: string
                          minLength: 1
                        extraDisks:
                          description: More disks.
                          type: array
                          items:
                            type: object
                            properties:
                              sizeGB:
                                type: integer
                                minimum: 1
                                maximum: 2147483647
                                description: Its size, in GiB.
                              storageClass:
                                description: "Where it is stored. Default: the provider's."
                                type: string
                                minLength: 1
                            required:
                              - sizeGB
                        labels:
                          description: Labels of the virtual machine.
                          type: object
                          additionalProperties:
                            type: string
                            pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$"
                        image:
                          description: "The image that new workers boot. Existing ones keep theirs. Default: talos.image."
                          type: string
                          minLength: 1
                      required:
                        - replicas
                        - cpu
                        - memoryMB
                        - diskGB
                  required:
                    - name
                  description: The cluster.
                network:
                  description: Its networks.
                  type: object
                  properties:
                    podCIDR:
                      description: "Addresses of pods. Default: 10.244.0.0/16."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    serviceCIDR:
                      description: "Addresses of Services. Default: 10.96.0.0/12."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    virtualIP:
                      description: "Whether the machines announce the endpoint; if not, you supply a load balancer. Default: true for an IP address outside a cloud."
                      type: boolean
                    vipInterface:
                      description: "The interface that announces it. Default: the physical one."
                      type: string
                      pattern: "^[A-Za-z0-9][\\w.-]{0,14}$"
                    publicAddresses:
                      description: "Clouds only: gives each machine a public address too. Default: false."
                      type: boolean
                    controlPlaneTarget:
                      description: "Clouds only: the load balancer's target group, backend pool or instance group, which control-plane machines join."
                      type: string
                      minLength: 1
                    loadBalancerPool:
                      description: Addresses for LoadBalancer Services.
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
                talos:
                  description: The operating system.
                  type: object
                  properties:
                    version:
                      description: "The Talos version. Default: that of the provider's Talos image, else v1.12.6."
                      type: string
                      pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                    image:
                      description: "The image to boot, as the provider names it. Default: the one that it lists for that version."
                      type: string
                      minLength: 1
                    schematic:
                      description: "The Image Factory schematic of the machines' image, which chooses the installer."
                      type: string
                      pattern: "^[0-9a-f]{64}$"
                    installerImage:
                      description: "The installer. Default: the schematic's, else Sidero Labs' own."
                      type: string
                      pattern: "^[a-z0-9][\\w.:/@-]*$"
                    installDisk:
                      description: "The disk to install to. Default: the provider's boot disk."
                      type: string
                      pattern: "^\\/dev\\/\\S+$"
                    registryMirrors:
                      description: For each registry, the URL that machines pull its images from.
                      type: object
                      additionalProperties:
                        type: string
                        pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                    configPatches:
                      description: "A JSON patch of each machine's main configuration document. A value that is JSON text is read as JSON."
                      maxItems: 100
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
                          role:
                            description: "Only these machines. Default: all."
                            type: string
                            enum:
                              - control-plane
                              - worker
                        required:
                          - op
                          - path
                paused:
                  description: Stops work on it.
                  type: boolean
              required:
                - provider
                - cluster
              x-kubernetes-validations:
                - rule: "self.?provider.hasValue() == oldSelf.?provider.hasValue() && (!self.?provider.hasValue() || self.provider == oldSelf.provider)"
                  message: provider is immutable
                - rule: "self.?providerRef.hasValue() == oldSelf.?providerRef.hasValue() && (!self.?providerRef.hasValue() || self.providerRef == oldSelf.providerRef)"
                  message: providerRef is immutable
                - rule: "self.?cluster.?name.hasValue() == oldSelf.?cluster.?name.hasValue() && (!self.?cluster.?name.hasValue() || self.cluster.name == oldSelf.cluster.name)"
                  message: cluster.name is immutable
                - rule: "self.?cluster.?topology.hasValue() == oldSelf.?cluster.?topology.hasValue() && (!self.?cluster.?topology.hasValue() || self.cluster.topology == oldSelf.cluster.topology)"
                  message: cluster.topology is immutable
                - rule: "self.?cluster.?controlPlaneEndpoint.hasValue() == oldSelf.?cluster.?controlPlaneEndpoint.hasValue() && (!self.?cluster.?controlPlaneEndpoint.hasValue() || self.cluster.controlPlaneEndpoint == oldSelf.cluster.controlPlaneEndpoint)"
                  message: cluster.controlPlaneEndpoint is immutable
                - rule: "self.?cluster.?kubernetesVersion.hasValue() == oldSelf.?cluster.?kubernetesVersion.hasValue() && (!self.?cluster.?kubernetesVersion.hasValue() || self.cluster.kubernetesVersion == oldSelf.cluster.kubernetesVersion)"
                  message: cluster.kubernetesVersion is immutable
                - rule: "self.?cluster.?controlPlane.hasValue() == oldSelf.?cluster.?controlPlane.hasValue() && (!self.?cluster.?controlPlane.hasValue() || self.cluster.controlPlane == oldSelf.cluster.controlPlane)"
                  message: cluster.controlPlane is immutable
                - rule: "self.?network.?podCIDR.hasValue() == oldSelf.?network.?podCIDR.hasValue() && (!self.?network.?podCIDR.hasValue() || self.network.podCIDR == oldSelf.network.podCIDR)"
                  message: network.podCIDR is immutable
                - rule: "self.?network.?serviceCIDR.hasValue() == oldSelf.?network.?serviceCIDR.hasValue() && (!self.?network.?serviceCIDR.hasValue() || self.network.serviceCIDR == oldSelf.network.serviceCIDR)"
                  message: network.serviceCIDR is immutable
                - rule: "self.?network.?virtualIP.hasValue() == oldSelf.?network.?virtualIP.hasValue() && (!self.?network.?virtualIP.hasValue() || self.network.virtualIP == oldSelf.network.virtualIP)"
                  message: network.virtualIP is immutable
                - rule: "self.?network.?vipInterface.hasValue() == oldSelf.?network.?vipInterface.hasValue() && (!self.?network.?vipInterface.hasValue() || self.network.vipInterface == oldSelf.network.vipInterface)"
                  message: network.vipInterface is immutable
                - rule: "self.?network.?publicAddresses.hasValue() == oldSelf.?network.?publicAddresses.hasValue() && (!self.?network.?publicAddresses.hasValue() || self.network.publicAddresses == oldSelf.network.publicAddresses)"
                  message: network.publicAddresses is immutable
                - rule: "self.?network.?controlPlaneTarget.hasValue() == oldSelf.?network.?controlPlaneTarget.hasValue() && (!self.?network.?controlPlaneTarget.hasValue() || self.network.controlPlaneTarget == oldSelf.network.controlPlaneTarget)"
                  message: network.controlPlaneTarget is immutable
                - rule: "self.?talos.hasValue() == oldSelf.?talos.hasValue() && (!self.?talos.hasValue() || self.talos == oldSelf.talos)"
                  message: talos is immutable
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?cpu.hasValue() == oldSelf.?cluster.?workers.?cpu.hasValue() && (!self.?cluster.?workers.?cpu.hasValue() || self.cluster.workers.cpu == oldSelf.cluster.workers.cpu))"
                  message: cluster.workers.cpu is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?memoryMB.hasValue() == oldSelf.?cluster.?workers.?memoryMB.hasValue() && (!self.?cluster.?workers.?memoryMB.hasValue() || self.cluster.workers.memoryMB == oldSelf.cluster.workers.memoryMB))"
                  message: cluster.workers.memoryMB is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?diskGB.hasValue() == oldSelf.?cluster.?workers.?diskGB.hasValue() && (!self.?cluster.?workers.?diskGB.hasValue() || self.cluster.workers.diskGB == oldSelf.cluster.workers.diskGB))"
                  message: cluster.workers.diskGB is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?instanceType.hasValue() == oldSelf.?cluster.?workers.?instanceType.hasValue() && (!self.?cluster.?workers.?instanceType.hasValue() || self.cluster.workers.instanceType == oldSelf.cluster.workers.instanceType))"
                  message: cluster.workers.instanceType is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?extraDisks.hasValue() == oldSelf.?cluster.?workers.?extraDisks.hasValue() && (!self.?cluster.?workers.?extraDisks.hasValue() || self.cluster.workers.extraDisks == oldSelf.cluster.workers.extraDisks))"
                  message: cluster.workers.extraDisks is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || (self.?cluster.?workers.?labels.hasValue() == oldSelf.?cluster.?workers.?labels.hasValue() && (!self.?cluster.?workers.?labels.hasValue() || self.cluster.workers.labels == oldSelf.cluster.workers.labels))"
                  message: cluster.workers.labels is immutable while there are workers
                - rule: "oldSelf.?cluster.?workers.?replicas.orValue(0) == 0 || !(self.?cluster.?workers.?replicas.orValue(0) == 0)"
                  message: the last worker cannot be removed
                - rule: "self.cluster.?topology.orValue('ha') == 'ha' || self.?cluster.?workers.?replicas.orValue(0) == 0"
                  message: a single-node cluster has no workers
              description: What is wanted.
            status:
              type: object
              properties:
                phase:
                  description: How far it has come.
                  type: string
                  enum:
                    - Pending
                    - ProvisioningMachines
                    - ConfiguringTalos
                    - BootstrappingCluster
                    - InstallingAddons
                    - Ready
                    - Failed
                controlPlaneEndpoint:
                  description: "The API server's URL."
                  type: string
                  minLength: 1
                machines:
                  description: Each of its machines.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The name of its MachineRequest and its Node.
                      role:
                        type: string
                        minLength: 1
                        description: control-plane or worker.
                      phase:
                        description: How far it has come.
                        type: string
                        enum:
                          - Provisioning
                          - Booting
                          - Configuring
                          - Configured
                          - Ready
                          - Draining
                          - Deleting
                          - Failed
                      ipAddress:
                        description: Its address.
                        type: string
                        minLength: 1
                      message:
                        description: What it waits for, or what went wrong.
                        type: string
                        minLength: 1
                    required:
                      - name
                      - role
                      - phase
                failureReason:
                  description: Why it failed, in one word.
                  type: string
                  minLength: 1
                failureMessage:
                  description: Why it failed, for people.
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
