# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinerequests.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: MachineRequest
    listKind: MachineRequestList
    plural: machinerequests
    singular: machinerequest
    shortNames:
      - mr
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
          type: object
          description: One virtual machine of the management cluster.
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
                id:
                  description: "Marks the virtual machine as its own, so a copy of the request finds the same one. Default: the controller sets a random one."
                  type: string
                  pattern: "^[a-z0-9][-a-z0-9]{6,46}[a-z0-9]$"
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                providerRef:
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
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                  description: The ProviderConfig that makes it.
                machineName:
                  type: string
                  pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                  description: "The virtual machine's name."
                role:
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                  description: What it will be. The controller never deletes a control-plane machine.
                  type: string
                  enum:
                    - control-plane
                    - worker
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
                  description: "The image that it is made from. Default: the provider's first Talos image, else its stock image."
                  type: string
                  minLength: 1
                userDataRef:
                  description: "Clouds only: a Secret in the same namespace, with data for the first boot."
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                    key:
                      type: string
                      minLength: 1
                      description: The entry to read.
                  required:
                    - name
                    - key
                publicAddress:
                  description: "Clouds only: gives it a public address too. Default: false."
                  type: boolean
                loadBalancerTarget:
                  description: "Clouds only: what it joins. A target group's ARN, a backend pool's ID, or the name of an instance group in its zone."
                  type: string
                  minLength: 1
                sharedAddresses:
                  description: Addresses that it may hold but that are not its own, such as a VIP.
                  type: array
                  items:
                    type: string
                    pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                paused:
                  description: Stops work on it.
                  type: boolean
                deletionPolicy:
                  description: "What deleting a worker's request does to its machine. Default: Delete."
                  type: string
                  enum:
                    - Delete
                    - Orphan
              required:
                - providerRef
                - machineName
                - role
                - cpu
                - memoryMB
                - diskGB
              x-kubernetes-validations:
                - rule: "!has(oldSelf.id) || has(self.id)"
                  message: id cannot be removed
                - rule: "has(self.cpu) == has(oldSelf.cpu) && (!has(self.cpu) || self.cpu == oldSelf.cpu)"
                  message: cpu is immutable
                - rule: "has(self.memoryMB) == has(oldSelf.memoryMB) && (!has(self.memoryMB) || self.memoryMB == oldSelf.memoryMB)"
                  message: memoryMB is immutable
                - rule: "has(self.diskGB) == has(oldSelf.diskGB) && (!has(self.diskGB) || self.diskGB == oldSelf.diskGB)"
                  message: diskGB is immutable
                - rule: "has(self.instanceType) == has(oldSelf.instanceType) && (!has(self.instanceType) || self.instanceType == oldSelf.instanceType)"
                  message: instanceType is immutable
                - rule: "has(self.extraDisks) == has(oldSelf.extraDisks) && (!has(self.extraDisks) || self.extraDisks == oldSelf.extraDisks)"
                  message: extraDisks is immutable
                - rule: "has(self.labels) == has(oldSelf.labels) && (!has(self.labels) || self.labels == oldSelf.labels)"
                  message: labels is immutable
                - rule: "has(self.publicAddress) == has(oldSelf.publicAddress) && (!has(self.publicAddress) || self.publicAddress == oldSelf.publicAddress)"
                  message: publicAddress is immutable
                - rule: "has(self.loadBalancerTarget) == has(oldSelf.loadBalancerTarget) && (!has(self.loadBalancerTarget) || self.loadBalancerTarget == oldSelf.loadBalancerTarget)"
                  message: loadBalancerTarget is immutable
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
                    - Running
                    - Failed
                    - Deleting
                providerID:
                  description: "The provider's id of the machine, once it has run."
                  type: string
                  minLength: 1
                ipAddress:
                  description: Its address.
                  type: string
                  minLength: 1
                publicAddress:
                  description: Its public address.
                  type: string
                  minLength: 1
                operation:
                  description: The work under way. The controller recovers without it.
                  type: object
                  properties:
                    attempt:
                      description: How many tasks have failed. It is a part of the idempotency key.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    task:
                      description: "The provider's task that is awaited."
                      type: string
                      minLength: 1
                    slot:
                      description: The id chosen for the machine, where the client has to choose.
                      type: string
                      minLength: 1
                    createSentAt:
                      description: When a call to create it was sent, while the outcome is not known.
                      type: string
                      format: date-time
                      pattern: "^(?:(?:\\d\\d[2468][048]|\\d\\d[13579][26]|\\d\\d0[48]|[02468][048]00|[13579][26]00)-02-29|\\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\\d|30)|(?:02)-(?:0[1-9]|1\\d|2[0-8])))T(?:(?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(?:\\.\\d+)?(?:Z|([+-](?:[01]\\d|2[0-3]):[0-5]\\d)))$"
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
