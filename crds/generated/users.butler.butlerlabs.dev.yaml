# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: users.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: User
    listKind: UserList
    plural: users
    singular: user
    shortNames:
      - usr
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
          type: object
          description: A person, or an automation account.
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
                email:
                  type: string
                  pattern: "^[^@\\s]+@[^@\\s]+$"
                  description: The address that teams and grants name them by.
                displayName:
                  description: Their name for people.
                  type: string
                  minLength: 1
                forgeLogin:
                  description: Their account on the forge, which names the author of a pull request.
                  type: string
                  minLength: 1
                groups:
                  description: Groups whose team roles they hold when their pull requests are judged.
                  type: array
                  items:
                    type: string
                    minLength: 1
                isPlatformAdmin:
                  description: Lets them change everything.
                  type: boolean
                disabled:
                  description: Takes their roles and grants away, and refuses them at every cluster, whatever their groups.
                  type: boolean
                state:
                  description: "Deleted marks somebody who has left. The User stays, and is `disabled`, so that no group lets them in. Default: Active."
                  type: string
                  enum:
                    - Active
                    - Deleted
                authType:
                  description: "How they sign in. Default: sso."
                  type: string
                  enum:
                    - sso
                    - local
                ssoProvider:
                  description: The IdentityProvider that they sign in with.
                  type: string
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
              required:
                - email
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
