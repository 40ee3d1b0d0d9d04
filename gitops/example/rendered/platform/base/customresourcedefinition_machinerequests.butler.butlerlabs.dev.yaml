# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinerequests.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: MachineRequest
    categories:
      - butler
    listKind: MachineRequestList
    plural: machinerequests
    shortNames:
      - mr
    singular: machinerequest
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Machine
          jsonPath: ".spec.machineName"
          type: string
        - name: Role
          jsonPath: ".spec.role"
          type: string
        - name: Phase
          jsonPath: ".status.phase"
          type: string
        - name: IP
          jsonPath: ".status.ipAddress"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: One virtual machine of the management cluster.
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
                cpu:
                  description: Virtual CPUs.
                  maximum: 128
                  minimum: 1
                  type: integer
                deletionPolicy:
                  description: "What deleting a worker's request does to its machine. Default: Delete."
                  enum:
                    - Delete
                    - Orphan
                  type: string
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
                id:
                  description: "Marks the virtual machine as its own, so a copy of the request finds the same one. Default: the controller sets a random one."
                  pattern: "^[a-z0-9][-a-z0-9]{6,46}[a-z0-9]$"
                  type: string
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                image:
                  description: "The image that it is made from. Default: the provider's first Talos image, else its stock image."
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
                loadBalancerTarget:
                  description: "Clouds only: what it joins. A target group's ARN, a backend pool's ID, or the name of an instance group in its zone."
                  minLength: 1
                  type: string
                machineName:
                  description: "The virtual machine's name."
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  type: string
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                memoryMB:
                  description: Memory, in MiB.
                  maximum: 2147483647
                  minimum: 1024
                  type: integer
                paused:
                  description: Stops work on it.
                  type: boolean
                providerRef:
                  description: The ProviderConfig that makes it.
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
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                publicAddress:
                  description: "Clouds only: gives it a public address too. Default: false."
                  type: boolean
                role:
                  description: What it will be. The controller never deletes a control-plane machine.
                  enum:
                    - control-plane
                    - worker
                  type: string
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
                sharedAddresses:
                  description: Addresses that it may hold but that are not its own, such as a VIP.
                  items:
                    pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                    type: string
                  type: array
                userDataRef:
                  description: "Clouds only: a Secret in the same namespace, with data for the first boot."
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    key:
                      description: The entry to read.
                      minLength: 1
                      type: string
                  required:
                    - name
                    - key
                  type: object
              required:
                - providerRef
                - machineName
                - role
                - cpu
                - memoryMB
                - diskGB
              type: object
              x-kubernetes-validations:
                - message: id cannot be removed
                  rule: "!has(oldSelf.id) || has(self.id)"
                - message: cpu is immutable
                  rule: "has(self.cpu) == has(oldSelf.cpu) && (!has(self.cpu) || self.cpu == oldSelf.cpu)"
                - message: memoryMB is immutable
                  rule: "has(self.memoryMB) == has(oldSelf.memoryMB) && (!has(self.memoryMB) || self.memoryMB == oldSelf.memoryMB)"
                - message: diskGB is immutable
                  rule: "has(self.diskGB) == has(oldSelf.diskGB) && (!has(self.diskGB) || self.diskGB == oldSelf.diskGB)"
                - message: instanceType is immutable
                  rule: "has(self.instanceType) == has(oldSelf.instanceType) && (!has(self.instanceType) || self.instanceType == oldSelf.instanceType)"
                - message: extraDisks is immutable
                  rule: "has(self.extraDisks) == has(oldSelf.extraDisks) && (!has(self.extraDisks) || self.extraDisks == oldSelf.extraDisks)"
                - message: labels is immutable
                  rule: "has(self.labels) == has(oldSelf.labels) && (!has(self.labels) || self.labels == oldSelf.labels)"
                - message: publicAddress is immutable
                  rule: "has(self.publicAddress) == has(oldSelf.publicAddress) && (!has(self.publicAddress) || self.publicAddress == oldSelf.publicAddress)"
                - message: loadBalancerTarget is immutable
                  rule: "has(self.loadBalancerTarget) == has(oldSelf.loadBalancerTarget) && (!has(self.loadBalancerTarget) || self.loadBalancerTarget == oldSelf.loadBalancerTarget)"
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
                failureMessage:
                  description: Why it failed, for people.
                  minLength: 1
                  type: string
                failureReason:
                  description: Why it failed, in one word.
                  minLength: 1
                  type: string
                ipAddress:
                  description: Its address.
                  minLength: 1
                  type: string
                observedGeneration:
                  description: The generation that this status describes.
                  maximum: 2147483647
                  minimum: 0
                  type: integer
                operation:
                  description: The work under way. The controller recovers without it.
                  properties:
                    attempt:
                      description: How many tasks have failed. It is a part of the idempotency key.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    createSentAt:
                      description: When a call to create it was sent, while the outcome is not known.
                      format: date-time
                      pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
                      type: string
                    slot:
                      description: The id chosen for the machine, where the client has to choose.
                      minLength: 1
                      type: string
                    task:
                      description: "The provider's task that is awaited."
                      minLength: 1
                      type: string
                  type: object
                phase:
                  description: Where it is in its life.
                  enum:
                    - Pending
                    - Creating
                    - Running
                    - Failed
                    - Deleting
                  type: string
                providerID:
                  description: "The provider's id of the machine, once it has run."
                  minLength: 1
                  type: string
                publicAddress:
                  description: Its public address.
                  minLength: 1
                  type: string
              type: object
          required:
            - spec
          type: object
      served: true
      storage: true
      subresources:
        status: {}
