# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: identityproviders.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: IdentityProvider
    categories:
      - butler
    listKind: IdentityProviderList
    plural: identityproviders
    shortNames:
      - idp
    singular: identityprovider
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Type
          jsonPath: ".spec.type"
          type: string
        - name: Issuer
          jsonPath: ".spec.oidc.issuer"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: An OpenID Connect issuer that people sign in with.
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
                displayName:
                  description: Its name for people.
                  minLength: 1
                  type: string
                oidc:
                  description: The issuer and client.
                  properties:
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    clientID:
                      description: The client that tokens are issued to.
                      minLength: 1
                      type: string
                    clientSecretRef:
                      description: "The console's client secret."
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
                        key:
                          description: The entry of the Secret to read.
                          minLength: 1
                          type: string
                      required:
                        - name
                      type: object
                    emailClaim:
                      description: "The claim that names the user. Default: email."
                      minLength: 1
                      type: string
                    groupsClaim:
                      description: "The claim that lists their groups. Default: groups."
                      minLength: 1
                      type: string
                    hostedDomain:
                      description: The only Google Workspace domain that may sign in.
                      minLength: 1
                      type: string
                    issuer:
                      description: "The issuer's URL."
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                    redirectURL:
                      description: "The console's callback URL."
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                    scopes:
                      description: "Scopes to ask for. Default: openid, email, profile."
                      items:
                        minLength: 1
                        type: string
                      type: array
                  required:
                    - issuer
                    - clientID
                  type: object
                primary:
                  description: Makes it the one that people sign in to clusters with. Needed only when the fleet has several.
                  type: boolean
                type:
                  description: Always oidc.
                  enum:
                    - oidc
                  type: string
              required:
                - type
                - oidc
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
