# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: butlerinstallations.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ButlerInstallation
    categories:
      - butler
    listKind: ButlerInstallationList
    plural: butlerinstallations
    shortNames:
      - bi
    singular: butlerinstallation
  scope: Cluster
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Version
          jsonPath: ".spec.version"
          type: string
        - name: Phase
          jsonPath: ".status.phase"
          type: string
        - name: Blocking
          jsonPath: ".status.blocking"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: The software of the management cluster. There is at most one, named butler.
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
                backup:
                  description: "Scheduled backups. Default: off."
                  properties:
                    destinations:
                      description: S3 buckets.
                      items:
                        properties:
                          name:
                            description: What Velero and the etcd backup call it.
                            maxLength: 30
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                          bucket:
                            description: It must exist.
                            pattern: "^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$"
                            type: string
                          credentialsRef:
                            description: A Secret of butler-system with accessKeyID and secretAccessKey.
                            properties:
                              name:
                                description: Its name.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                              - name
                            type: object
                          endpoint:
                            description: "The S3 API. Default: AWS's."
                            pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                            type: string
                          region:
                            description: "Default: us-east-1."
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                        required:
                          - name
                          - bucket
                          - credentialsRef
                        type: object
                      type: array
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    etcd:
                      description: "Snapshots of the hosted control planes' etcd, encrypted to the platform's age recipients. Default: off."
                      properties:
                        destinations:
                          description: "Where it writes. Default: all."
                          items:
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                          minItems: 1
                          type: array
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        retentionDays:
                          description: "How long a snapshot is kept. Default: 7."
                          maximum: 3650
                          minimum: 1
                          type: integer
                        schedule:
                          description: "Default: \"0 * * * *\"."
                          pattern: "^[-*/,0-9A-Za-z]+( [-*/,0-9A-Za-z]+){4}$"
                          type: string
                      type: object
                    minio:
                      description: "An S3 server in this cluster, as destination `minio`. Default: off."
                      properties:
                        credentialsRef:
                          description: A Secret of butler-system with accessKeyID and secretAccessKey.
                          properties:
                            name:
                              description: Its name.
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              type: string
                          required:
                            - name
                          type: object
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        size:
                          description: "Its volume. Default: 100Gi."
                          pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                          type: string
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          items:
                            properties:
                              kind:
                                description: Always Secret.
                                enum:
                                  - Secret
                                type: string
                              name:
                                description: "A Secret in the addon's namespace."
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                minLength: 1
                                type: string
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                pattern: "^[-._a-zA-Z0-9]+$"
                                type: string
                            required:
                              - name
                            type: object
                          type: array
                        version:
                          description: "The chart's version. Default: the release's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      required:
                        - credentialsRef
                      type: object
                    velero:
                      description: "Backups of objects and volumes. Default: off."
                      properties:
                        destination:
                          description: "Where it writes. Default: the first destination."
                          pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                          type: string
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        retentionDays:
                          description: "How long a backup is kept. Default: 30."
                          maximum: 3650
                          minimum: 1
                          type: integer
                        schedule:
                          description: "Default: \"0 3 * * *\"."
                          pattern: "^[-*/,0-9A-Za-z]+( [-*/,0-9A-Za-z]+){4}$"
                          type: string
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          items:
                            properties:
                              kind:
                                description: Always Secret.
                                enum:
                                  - Secret
                                type: string
                              name:
                                description: "A Secret in the addon's namespace."
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                minLength: 1
                                type: string
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                pattern: "^[-._a-zA-Z0-9]+$"
                                type: string
                            required:
                              - name
                            type: object
                          type: array
                        version:
                          description: "The chart's version. Default: the release's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                  type: object
                bootstrap:
                  description: "butler-bootstrap, which looks after the management cluster's Nodes. Default: on with a ClusterBootstrap."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      maximum: 9
                      minimum: 1
                      type: integer
                    resources:
                      description: CPU and memory of each copy.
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
                certManager:
                  description: "Certificates. Default: on."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    issuers:
                      description: "ClusterIssuers. The first signs the certificates of the platform's own hosts."
                      items:
                        properties:
                          name:
                            description: "The ClusterIssuer's name."
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                          email:
                            description: "For acme: the account's address."
                            pattern: "^[^@\\s]+@[^@\\s]+$"
                            type: string
                          secretRef:
                            description: "For ca: a Secret in namespace cert-manager, with tls.crt and tls.key."
                            properties:
                              name:
                                description: Its name.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                            required:
                              - name
                            type: object
                          server:
                            description: "For acme: the directory. Default: Let's Encrypt's."
                            pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                            type: string
                          solvers:
                            description: "For acme: cert-manager's solvers. Default: HTTP-01 through the ingress."
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          type:
                            description: Who signs.
                            enum:
                              - acme
                              - ca
                              - selfSigned
                            type: string
                        required:
                          - name
                          - type
                        type: object
                      type: array
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                chartMirror:
                  description: "Serves every chart. Default: oci://<imageMirror>/charts, if that is set."
                  pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                  type: string
                chartMirrorSecretRef:
                  description: "A Secret with the chart mirror's credentials, in both butler-system and flux-system."
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                  required:
                    - name
                  type: object
                cilium:
                  description: "The pod network. Default: on with a ClusterBootstrap."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    talos:
                      description: "The Nodes run Talos, without kube-proxy. Default: true."
                      type: boolean
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                clusterApi:
                  description: "Cluster API's operator, and the providers that the fleet needs. Default: on."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    providers:
                      additionalProperties:
                        properties:
                          configSecretRef:
                            description: "A Secret with the variables of the provider's manifests."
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
                          featureGates:
                            additionalProperties:
                              type: boolean
                            description: Features of its manager.
                            type: object
                          version:
                            description: "Default: the release's. It cannot go down."
                            pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                            type: string
                        type: object
                      description: Settings of providers, by their names in the release.
                      type: object
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                console:
                  description: "The web console. Default: off."
                  properties:
                    caBundle:
                      description: "A private authority that signed the forge's certificate, in PEM. Default: public authorities only."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    host:
                      description: "Its host name. Default: console.<domain>; without a domain, it gets no Ingress."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      maximum: 9
                      minimum: 1
                      type: integer
                    resources:
                      description: CPU and memory of each copy.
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
                controller:
                  description: "butler-controller, which reports status. Default: on."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      maximum: 9
                      minimum: 1
                      type: integer
                    resources:
                      description: CPU and memory of each copy.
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
                dex:
                  description: "Single sign-on. Default: off."
                  properties:
                    clients:
                      description: Who may ask for tokens.
                      items:
                        properties:
                          name:
                            description: "Its name for people. Default: the ID."
                            minLength: 1
                            type: string
                          id:
                            description: The client ID.
                            minLength: 1
                            type: string
                          public:
                            description: It has no secret, like a CLI.
                            type: boolean
                          redirectURIs:
                            description: Where it may send people back to.
                            items:
                              pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                              type: string
                            type: array
                          secretRef:
                            description: Its secret, in a Secret of butler-system.
                            properties:
                              name:
                                description: Its name.
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                              key:
                                description: The entry to read.
                                pattern: "^[-._a-zA-Z0-9]+$"
                                type: string
                            required:
                              - name
                              - key
                            type: object
                        required:
                          - id
                        type: object
                      type: array
                    connectors:
                      description: Where people sign in.
                      items:
                        properties:
                          name:
                            description: "Its name for people. Default: the ID."
                            minLength: 1
                            type: string
                          config:
                            description: "Dex's settings for that type."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          id:
                            description: "The connector's ID."
                            minLength: 1
                            type: string
                          secrets:
                            description: Settings that come from Secrets of butler-system.
                            items:
                              properties:
                                name:
                                  description: Its name.
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  type: string
                                field:
                                  description: Such as clientSecret or bindPW.
                                  pattern: "^\\w+$"
                                  type: string
                                key:
                                  description: The entry to read.
                                  pattern: "^[-._a-zA-Z0-9]+$"
                                  type: string
                              required:
                                - name
                                - key
                                - field
                              type: object
                            type: array
                          type:
                            description: "One of Dex's types, such as oidc, github or ldap."
                            minLength: 1
                            type: string
                        required:
                          - id
                          - type
                        type: object
                      type: array
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    host:
                      description: "Its host name. Default: dex.<domain>."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                domain:
                  description: "The domain of the platform's own hosts."
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                  type: string
                image:
                  description: "Where you publish Butler's image. Its tag is the release. It has no default."
                  pattern: "^([a-z0-9-]+(\\.[a-z0-9-]+)+(:\\d+)?|[a-z0-9-]+:\\d+|localhost)(\\/[a-z0-9]+([._-]+[a-z0-9]+)*)+$"
                  type: string
                imageMirror:
                  description: The registry that every image, chart and manifest comes from. Setting or changing it replaces tenant machines.
                  pattern: "^([a-z0-9-]+(\\.[a-z0-9-]+)+(:\\d+)?|[a-z0-9-]+:\\d+|localhost)(\\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$"
                  type: string
                imagePullSecretRef:
                  description: "A Secret of butler-system with the credentials for Butler's image."
                  properties:
                    name:
                      description: Its name.
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                  required:
                    - name
                  type: object
                ingress:
                  description: "The ingress controller. Default: on."
                  properties:
                    className:
                      description: "Its IngressClass. Default: its type."
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      type: string
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    serviceType:
                      description: "Default: LoadBalancer with MetalLB, else NodePort."
                      enum:
                        - LoadBalancer
                        - NodePort
                      type: string
                    type:
                      description: "The controller. Default: traefik."
                      enum:
                        - traefik
                        - nginx
                      type: string
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                logging:
                  description: "Loki, with the logs of every pod. Default: off."
                  properties:
                    agent:
                      description: "Vector, which collects them on every Node. Default: on."
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          items:
                            properties:
                              kind:
                                description: Always Secret.
                                enum:
                                  - Secret
                                type: string
                              name:
                                description: "A Secret in the addon's namespace."
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                type: string
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                minLength: 1
                                type: string
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                pattern: "^[-._a-zA-Z0-9]+$"
                                type: string
                            required:
                              - name
                            type: object
                          type: array
                        version:
                          description: "The chart's version. Default: the release's."
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                      type: object
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    retentionDays:
                      description: "How long logs are kept. Default: 7."
                      maximum: 3650
                      minimum: 1
                      type: integer
                    size:
                      description: "Its volume. Default: the chart's."
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                longTermMetrics:
                  description: "VictoriaMetrics, which Prometheus writes to. Default: off."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    retentionDays:
                      description: "How long metrics are kept. Default: 365."
                      maximum: 3650
                      minimum: 1
                      type: integer
                    size:
                      description: "Its volume. Default: the chart's."
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                      type: string
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                longhorn:
                  description: "Persistent volumes. Default: off."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of each volume, at most one for each Node. Default: 2."
                      maximum: 9
                      minimum: 1
                      type: integer
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                metallb:
                  description: "Addresses for LoadBalancer Services. Default: on if a ClusterBootstrap has a pool."
                  properties:
                    addresses:
                      description: What LoadBalancer Services get, hosted control planes among them.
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
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    external:
                      description: Another controller gives LoadBalancer Services their addresses, so Butler installs none.
                      type: boolean
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                monitoring:
                  description: "Prometheus, Grafana and the node exporter. Default: off."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    grafana:
                      description: "Dashboards. Default: on."
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                      type: object
                    nodeExporter:
                      description: "Metrics of the Nodes. Default: on."
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                      type: object
                    prometheus:
                      description: "The Prometheus server. Default: on."
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                      type: object
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                pins:
                  description: "Components that are at another release than `version`, as during a rollback."
                  properties:
                    bootstrap:
                      description: The release of butler-bootstrap.
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                      type: string
                    console:
                      description: The release of butler-console.
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                      type: string
                    controller:
                      description: The release of butler-controller.
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                      type: string
                    crds:
                      description: "The release of Butler's CRDs."
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                      type: string
                    providers:
                      description: The release of each butler-provider.
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                      type: string
                  type: object
                providers:
                  description: "A butler-provider for each type of ProviderConfig. Default: only those that machines are asked of, or that need a look-up."
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      maximum: 9
                      minimum: 1
                      type: integer
                    resources:
                      description: CPU and memory of each copy.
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
                releases:
                  description: "Releases that are not built in. `butleradm upgrade` writes them."
                  items:
                    properties:
                      components:
                        additionalProperties:
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                          type: string
                        description: The version of each chart and Cluster API provider.
                        type: object
                      crds:
                        description: "Whole CustomResourceDefinitions. Default, for each kind left out: this tool's."
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      format:
                        description: The version of this layout.
                        maximum: 1
                        minimum: 1
                        type: integer
                      kubernetes:
                        description: The Kubernetes versions that it supports.
                        properties:
                          management:
                            description: For the management cluster.
                            properties:
                              max:
                                description: The newest minor version.
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                type: string
                              min:
                                description: The oldest minor version.
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                type: string
                            required:
                              - min
                              - max
                            type: object
                          tenants:
                            description: For tenant clusters.
                            properties:
                              max:
                                description: The newest minor version.
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                type: string
                              min:
                                description: The oldest minor version.
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                type: string
                            required:
                              - min
                              - max
                            type: object
                        required:
                          - management
                          - tenants
                        type: object
                      version:
                        description: "Butler's version, and the tag of its image."
                        pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                        type: string
                    required:
                      - format
                      - version
                      - kubernetes
                      - components
                    type: object
                  type: array
                replicas:
                  description: "Copies of each of Butler's programs. Default: 2."
                  maximum: 9
                  minimum: 1
                  type: integer
                steward:
                  description: "Hosted control planes. Default: on."
                  properties:
                    dataStores:
                      description: Databases that run elsewhere.
                      items:
                        properties:
                          name:
                            description: "What a cluster's controlPlane.dataStoreRef names."
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                          credentialsRef:
                            description: A Secret with username and password.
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
                          driver:
                            description: The kind of database.
                            enum:
                              - etcd
                              - MySQL
                              - PostgreSQL
                              - NATS
                            type: string
                          endpoints:
                            description: Its servers.
                            items:
                              pattern: "^[A-Za-z0-9][-A-Za-z0-9.]*:\\d{1,5}$"
                              type: string
                            minItems: 1
                            type: array
                          tlsRef:
                            description: "A Secret with ca.crt; for etcd also ca.key, tls.crt and tls.key."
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
                        required:
                          - name
                          - driver
                          - endpoints
                        type: object
                      type: array
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    etcd:
                      description: "The etcd that comes with it, as datastore `default`."
                      properties:
                        enabled:
                          description: Set it to false to run none.
                          type: boolean
                        size:
                          description: "Each member's volume. Default: the chart's."
                          pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                          type: string
                      type: object
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      items:
                        properties:
                          kind:
                            description: Always Secret.
                            enum:
                              - Secret
                            type: string
                          name:
                            description: "A Secret in the addon's namespace."
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            minLength: 1
                            type: string
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            pattern: "^[-._a-zA-Z0-9]+$"
                            type: string
                        required:
                          - name
                        type: object
                      type: array
                    version:
                      description: "The chart's version. Default: the release's."
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      type: string
                  type: object
                syncShards:
                  description: "Copies of Flux's kustomize and Helm controllers that share the clusters. `butleradm install` starts them. Default: none."
                  maximum: 64
                  minimum: 1
                  type: integer
                version:
                  description: "The Butler release: one that is built in, or one of `releases`."
                  pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                  type: string
              required:
                - version
              type: object
            status:
              description: What was last seen.
              properties:
                blocking:
                  description: The components that hold the others back.
                  minLength: 1
                  type: string
                components:
                  description: The state of each, in the order of installation.
                  items:
                    properties:
                      name:
                        description: The component.
                        minLength: 1
                        type: string
                      installedVersion:
                        description: The version that runs.
                        minLength: 1
                        type: string
                      layer:
                        description: The layer that holds it.
                        minLength: 1
                        type: string
                      message:
                        description: Why it is not ready.
                        minLength: 1
                        type: string
                      optional:
                        description: Nothing waits for it.
                        type: boolean
                      state:
                        description: Waiting means that another holds it back.
                        enum:
                          - Waiting
                          - Progressing
                          - Ready
                          - Failed
                        type: string
                      version:
                        description: The version that is wanted.
                        minLength: 1
                        type: string
                    required:
                      - name
                      - layer
                      - state
                    type: object
                  type: array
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
                phase:
                  description: The state of the whole.
                  enum:
                    - Installing
                    - Ready
                    - Upgrading
                    - Degraded
                    - Failed
                  type: string
                version:
                  description: The release at which every component that others wait for was last ready.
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
