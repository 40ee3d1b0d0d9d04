# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: users.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: User
    categories:
      - butler
    listKind: UserList
    plural: users
    shortNames:
      - usr
    singular: user
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Email
          jsonPath: ".spec.email"
          type: string
        - name: Admin
          jsonPath: ".spec.isPlatformAdmin"
          type: boolean
        - name: Disabled
          jsonPath: ".spec.disabled"
          type: boolean
        - name: State
          jsonPath: ".spec.state"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: A person, or an automation account.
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
                authType:
                  description: "How they sign in. Default: sso."
                  enum:
                    - sso
                    - local
                  type: string
                disabled:
                  description: Takes their roles and grants away, and refuses them at every cluster, whatever their groups.
                  type: boolean
                displayName:
                  description: Their name for people.
                  minLength: 1
                  type: string
                email:
                  description: The address that teams and grants name them by.
                  pattern: "^[^@\\s]+@[^@\\s]+$"
                  type: string
                forgeLogin:
                  description: Their account on the forge, which names the author of a pull request.
                  minLength: 1
                  type: string
                groups:
                  description: Groups whose team roles they hold when their pull requests are judged.
                  items:
                    minLength: 1
                    type: string
                  type: array
                isPlatformAdmin:
                  description: Lets them change everything.
                  type: boolean
                ssoProvider:
                  description: The IdentityProvider that they sign in with.
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                  type: string
                state:
                  description: "Deleted marks somebody who has left. The User stays, and is `disabled`, so that no group lets them in. Default: Active."
                  enum:
                    - Active
                    - Deleted
                  type: string
              required:
                - email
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
