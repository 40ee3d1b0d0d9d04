# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: identityproviders.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: IdentityProvider
    listKind: IdentityProviderList
    plural: identityproviders
    singular: identityprovider
    shortNames:
      - idp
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
          type: object
          description: An OpenID Connect issuer that people sign in with.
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
                type:
                  description: Always oidc.
                  type: string
                  enum:
                    - oidc
                displayName:
                  description: Its name for people.
                  type: string
                  minLength: 1
                primary:
                  description: Makes it the one that people sign in to clusters with. Needed only when the fleet has several.
                  type: boolean
                oidc:
                  type: object
                  properties:
                    issuer:
                      type: string
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      description: "The issuer's URL."
                    clientID:
                      type: string
                      minLength: 1
                      description: The client that tokens are issued to.
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                    clientSecretRef:
                      description: "The console's client secret."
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
                        key:
                          description: The entry of the Secret to read.
                          type: string
                          minLength: 1
                      required:
                        - name
                    redirectURL:
                      description: "The console's callback URL."
                      type: string
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                    scopes:
                      description: "Scopes to ask for. Default: openid, email, profile."
                      type: array
                      items:
                        type: string
                        minLength: 1
                    emailClaim:
                      description: "The claim that names the user. Default: email."
                      type: string
                      minLength: 1
                    groupsClaim:
                      description: "The claim that lists their groups. Default: groups."
                      type: string
                      minLength: 1
                    hostedDomain:
                      description: The only Google Workspace domain that may sign in.
                      type: string
                      minLength: 1
                  required:
                    - issuer
                    - clientID
                  description: The issuer and client.
              required:
                - type
                - oidc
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
