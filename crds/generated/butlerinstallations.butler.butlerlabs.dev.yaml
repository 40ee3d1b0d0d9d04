# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: butlerinstallations.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ButlerInstallation
    listKind: ButlerInstallationList
    plural: butlerinstallations
    singular: butlerinstallation
    shortNames:
      - bi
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
          type: object
          description: The software of the management cluster. There is at most one, named butler.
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
                version:
                  type: string
                  pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                  description: "The Butler release: one that is built in, or one of `releases`."
                pins:
                  description: "Components that are at another release than `version`, as during a rollback."
                  type: object
                  properties:
                    crds:
                      description: "The release of Butler's CRDs."
                      type: string
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                    controller:
                      description: The release of butler-controller.
                      type: string
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                    bootstrap:
                      description: The release of butler-bootstrap.
                      type: string
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                    providers:
                      description: The release of each butler-provider.
                      type: string
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                    console:
                      description: The release of butler-console.
                      type: string
                      pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                releases:
                  description: "Releases that are not built in. `butleradm upgrade` writes them."
                  type: array
                  items:
                    type: object
                    properties:
                      format:
                        type: integer
                        minimum: 1
                        maximum: 1
                        description: The version of this layout.
                      version:
                        type: string
                        pattern: "^(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})\\.(0|[1-9]\\d{0,8})(-((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)(\\.((0|[1-9]\\d{0,8})|\\d{0,8}[A-Za-z]([-0-9A-Za-z]{0,14}[0-9A-Za-z])?)){0,3})?$"
                        description: "Butler's version, and the tag of its image."
                      kubernetes:
                        type: object
                        properties:
                          management:
                            type: object
                            properties:
                              min:
                                type: string
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                description: The oldest minor version.
                              max:
                                type: string
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                description: The newest minor version.
                            required:
                              - min
                              - max
                            description: For the management cluster.
                          tenants:
                            type: object
                            properties:
                              min:
                                type: string
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                description: The oldest minor version.
                              max:
                                type: string
                                pattern: "^1\\.(0|[1-9]\\d*)$"
                                description: The newest minor version.
                            required:
                              - min
                              - max
                            description: For tenant clusters.
                        required:
                          - management
                          - tenants
                        description: The Kubernetes versions that it supports.
                      components:
                        type: object
                        description: The version of each chart and Cluster API provider.
                        additionalProperties:
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                      crds:
                        description: "Whole CustomResourceDefinitions. Default, for each kind left out: this tool's."
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    required:
                      - format
                      - version
                      - kubernetes
                      - components
                image:
                  description: "Where you publish Butler's image. Its tag is the release. It has no default."
                  type: string
                  pattern: "^([a-z0-9-]+(\\.[a-z0-9-]+)+(:\\d+)?|[a-z0-9-]+:\\d+|localhost)(\\/[a-z0-9]+([._-]+[a-z0-9]+)*)+$"
                imagePullSecretRef:
                  description: "A Secret of butler-system with the credentials for Butler's image."
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                  required:
                    - name
                imageMirror:
                  description: The registry that every image, chart and manifest comes from. Setting or changing it replaces tenant machines.
                  type: string
                  pattern: "^([a-z0-9-]+(\\.[a-z0-9-]+)+(:\\d+)?|[a-z0-9-]+:\\d+|localhost)(\\/[a-z0-9]+([._-]+[a-z0-9]+)*)*$"
                chartMirror:
                  description: "Serves every chart. Default: oci://<imageMirror>/charts, if that is set."
                  type: string
                  pattern: "^(https?|oci):\\/\\/[^\\s@/]+(\\/\\S*)?$"
                chartMirrorSecretRef:
                  description: "A Secret with the chart mirror's credentials, in both butler-system and flux-system."
                  type: object
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                      description: Its name.
                  required:
                    - name
                domain:
                  description: "The domain of the platform's own hosts."
                  type: string
                  maxLength: 253
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                replicas:
                  description: "Copies of each of Butler's programs. Default: 2."
                  type: integer
                  minimum: 1
                  maximum: 9
                syncShards:
                  description: "Copies of Flux's kustomize and Helm controllers that share the clusters. `butleradm install` starts them. Default: none."
                  type: integer
                  minimum: 1
                  maximum: 64
                cilium:
                  description: "The pod network. Default: on with a ClusterBootstrap."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    talos:
                      description: "The Nodes run Talos, without kube-proxy. Default: true."
                      type: boolean
                metallb:
                  description: "Addresses for LoadBalancer Services. Default: on if a ClusterBootstrap has a pool."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    external:
                      description: Another controller gives LoadBalancer Services their addresses, so Butler installs none.
                      type: boolean
                    addresses:
                      description: What LoadBalancer Services get, hosted control planes among them.
                      type: array
                      items:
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
                longhorn:
                  description: "Persistent volumes. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    replicas:
                      description: "Copies of each volume, at most one for each Node. Default: 2."
                      type: integer
                      minimum: 1
                      maximum: 9
                certManager:
                  description: "Certificates. Default: on."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    issuers:
                      description: "ClusterIssuers. The first signs the certificates of the platform's own hosts."
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            description: "The ClusterIssuer's name."
                          type:
                            description: Who signs.
                            type: string
                            enum:
                              - acme
                              - ca
                              - selfSigned
                          email:
                            description: "For acme: the account's address."
                            type: string
                            pattern: "^[^@\\s]+@[^@\\s]+$"
                          server:
                            description: "For acme: the directory. Default: Let's Encrypt's."
                            type: string
                            pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                          solvers:
                            description: "For acme: cert-manager's solvers. Default: HTTP-01 through the ingress."
                            type: array
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          secretRef:
                            description: "For ca: a Secret in namespace cert-manager, with tls.crt and tls.key."
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: Its name.
                            required:
                              - name
                        required:
                          - name
                          - type
                ingress:
                  description: "The ingress controller. Default: on."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    type:
                      description: "The controller. Default: traefik."
                      type: string
                      enum:
                        - traefik
                        - nginx
                    className:
                      description: "Its IngressClass. Default: its type."
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    serviceType:
                      description: "Default: LoadBalancer with MetalLB, else NodePort."
                      type: string
                      enum:
                        - LoadBalancer
                        - NodePort
                steward:
                  description: "Hosted control planes. Default: on."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    etcd:
                      description: "The etcd that comes with it, as datastore `default`."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to run none.
                          type: boolean
                        size:
                          description: "Each member's volume. Default: the chart's."
                          type: string
                          pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    dataStores:
                      description: Databases that run elsewhere.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            description: "What a cluster's controlPlane.dataStoreRef names."
                          driver:
                            description: The kind of database.
                            type: string
                            enum:
                              - etcd
                              - MySQL
                              - PostgreSQL
                              - NATS
                          endpoints:
                            minItems: 1
                            type: array
                            items:
                              type: string
                              pattern: "^[A-Za-z0-9][-A-Za-z0-9.]*:\\d{1,5}$"
                            description: Its servers.
                          credentialsRef:
                            description: A Secret with username and password.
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
                          tlsRef:
                            description: "A Secret with ca.crt; for etcd also ca.key, tls.crt and tls.key."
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
                        required:
                          - name
                          - driver
                          - endpoints
                clusterApi:
                  description: "Cluster API's operator, and the providers that the fleet needs. Default: on."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    external:
                      description: The cluster has it from elsewhere, so Butler uses it but does not install it.
                      type: boolean
                    providers:
                      description: Settings of providers, by their names in the release.
                      type: object
                      additionalProperties:
                        type: object
                        properties:
                          version:
                            description: "Default: the release's. It cannot go down."
                            type: string
                            pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                          configSecretRef:
                            description: "A Secret with the variables of the provider's manifests."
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
                          featureGates:
                            description: Features of its manager.
                            type: object
                            additionalProperties:
                              type: boolean
                controller:
                  description: "butler-controller, which reports status. Default: on."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      type: integer
                      minimum: 1
                      maximum: 9
                    resources:
                      description: CPU and memory of each copy.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                bootstrap:
                  description: "butler-bootstrap, which looks after the management cluster's Nodes. Default: on with a ClusterBootstrap."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      type: integer
                      minimum: 1
                      maximum: 9
                    resources:
                      description: CPU and memory of each copy.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                providers:
                  description: "A butler-provider for each type of ProviderConfig. Default: only those that machines are asked of, or that need a look-up."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      type: integer
                      minimum: 1
                      maximum: 9
                    resources:
                      description: CPU and memory of each copy.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                console:
                  description: "The web console. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    replicas:
                      description: "Copies of it. Default: the installation's."
                      type: integer
                      minimum: 1
                      maximum: 9
                    resources:
                      description: CPU and memory of each copy.
                      type: object
                      properties:
                        requests:
                          description: What it is guaranteed.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                        limits:
                          description: What it may use at most.
                          type: object
                          properties:
                            cpu:
                              description: CPU.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                            memory:
                              description: Memory.
                              type: string
                              pattern: "^\\d+(\\.\\d+)?(m|[kMGT]|[KMGT]i)?$"
                    host:
                      description: "Its host name. Default: console.<domain>; without a domain, it gets no Ingress."
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    caBundle:
                      description: "A private authority that signed the forge's certificate, in PEM. Default: public authorities only."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                dex:
                  description: "Single sign-on. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    host:
                      description: "Its host name. Default: dex.<domain>."
                      type: string
                      maxLength: 253
                      pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                    clients:
                      description: Who may ask for tokens.
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            minLength: 1
                            description: The client ID.
                          name:
                            description: "Its name for people. Default: the ID."
                            type: string
                            minLength: 1
                          redirectURIs:
                            description: Where it may send people back to.
                            type: array
                            items:
                              type: string
                              pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                          public:
                            description: It has no secret, like a CLI.
                            type: boolean
                          secretRef:
                            description: Its secret, in a Secret of butler-system.
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: Its name.
                              key:
                                type: string
                                pattern: "^[-._a-zA-Z0-9]+$"
                                description: The entry to read.
                            required:
                              - name
                              - key
                        required:
                          - id
                    connectors:
                      description: Where people sign in.
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            minLength: 1
                            description: "The connector's ID."
                          type:
                            type: string
                            minLength: 1
                            description: "One of Dex's types, such as oidc, github or ldap."
                          name:
                            description: "Its name for people. Default: the ID."
                            type: string
                            minLength: 1
                          config:
                            description: "Dex's settings for that type."
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          secrets:
                            description: Settings that come from Secrets of butler-system.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  maxLength: 253
                                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                  description: Its name.
                                key:
                                  type: string
                                  pattern: "^[-._a-zA-Z0-9]+$"
                                  description: The entry to read.
                                field:
                                  type: string
                                  pattern: "^\\w+$"
                                  description: Such as clientSecret or bindPW.
                              required:
                                - name
                                - key
                                - field
                        required:
                          - id
                          - type
                monitoring:
                  description: "Prometheus, Grafana and the node exporter. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    prometheus:
                      description: "The Prometheus server. Default: on."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                    grafana:
                      description: "Dashboards. Default: on."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                    nodeExporter:
                      description: "Metrics of the Nodes. Default: on."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                logging:
                  description: "Loki, with the logs of every pod. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    size:
                      description: "Its volume. Default: the chart's."
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    retentionDays:
                      description: "How long logs are kept. Default: 7."
                      type: integer
                      minimum: 1
                      maximum: 3650
                    agent:
                      description: "Vector, which collects them on every Node. Default: on."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        version:
                          description: "The chart's version. Default: the release's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          type: array
                          items:
                            type: object
                            properties:
                              kind:
                                description: Always Secret.
                                type: string
                                enum:
                                  - Secret
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: "A Secret in the addon's namespace."
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                type: string
                                pattern: "^[-._a-zA-Z0-9]+$"
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                type: string
                                minLength: 1
                            required:
                              - name
                longTermMetrics:
                  description: "VictoriaMetrics, which Prometheus writes to. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    version:
                      description: "The chart's version. Default: the release's."
                      type: string
                      pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                    values:
                      description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFrom:
                      description: "Secret values, merged over `values`."
                      type: array
                      items:
                        type: object
                        properties:
                          kind:
                            description: Always Secret.
                            type: string
                            enum:
                              - Secret
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: "A Secret in the addon's namespace."
                          valuesKey:
                            description: "Its entry. Default: values.yaml."
                            type: string
                            pattern: "^[-._a-zA-Z0-9]+$"
                          targetPath:
                            description: "The one value to set, such as auth.password. Default: the entry is a values file."
                            type: string
                            minLength: 1
                        required:
                          - name
                    size:
                      description: "Its volume. Default: the chart's."
                      type: string
                      pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    retentionDays:
                      description: "How long metrics are kept. Default: 365."
                      type: integer
                      minimum: 1
                      maximum: 3650
                backup:
                  description: "Scheduled backups. Default: off."
                  type: object
                  properties:
                    enabled:
                      description: Set it to false to switch it off.
                      type: boolean
                    destinations:
                      description: S3 buckets.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 30
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            description: What Velero and the etcd backup call it.
                          bucket:
                            type: string
                            pattern: "^[a-z0-9][-.a-z0-9]{1,61}[a-z0-9]$"
                            description: It must exist.
                          endpoint:
                            description: "The S3 API. Default: AWS's."
                            type: string
                            pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                          region:
                            description: "Default: us-east-1."
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                          credentialsRef:
                            type: object
                            properties:
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: Its name.
                            required:
                              - name
                            description: A Secret of butler-system with accessKeyID and secretAccessKey.
                        required:
                          - name
                          - bucket
                          - credentialsRef
                    minio:
                      description: "An S3 server in this cluster, as destination `minio`. Default: off."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        version:
                          description: "The chart's version. Default: the release's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          type: array
                          items:
                            type: object
                            properties:
                              kind:
                                description: Always Secret.
                                type: string
                                enum:
                                  - Secret
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: "A Secret in the addon's namespace."
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                type: string
                                pattern: "^[-._a-zA-Z0-9]+$"
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                type: string
                                minLength: 1
                            required:
                              - name
                        size:
                          description: "Its volume. Default: 100Gi."
                          type: string
                          pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                        credentialsRef:
                          type: object
                          properties:
                            name:
                              type: string
                              maxLength: 253
                              pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                              description: Its name.
                          required:
                            - name
                          description: A Secret of butler-system with accessKeyID and secretAccessKey.
                      required:
                        - credentialsRef
                    velero:
                      description: "Backups of objects and volumes. Default: off."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        version:
                          description: "The chart's version. Default: the release's."
                          type: string
                          pattern: "^v?\\d+\\.\\d+\\.\\d+(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$"
                        values:
                          description: "Helm values, merged over Butler's: lists replace, and null removes a default."
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: "Secret values, merged over `values`."
                          type: array
                          items:
                            type: object
                            properties:
                              kind:
                                description: Always Secret.
                                type: string
                                enum:
                                  - Secret
                              name:
                                type: string
                                maxLength: 253
                                pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                                description: "A Secret in the addon's namespace."
                              valuesKey:
                                description: "Its entry. Default: values.yaml."
                                type: string
                                pattern: "^[-._a-zA-Z0-9]+$"
                              targetPath:
                                description: "The one value to set, such as auth.password. Default: the entry is a values file."
                                type: string
                                minLength: 1
                            required:
                              - name
                        destination:
                          description: "Where it writes. Default: the first destination."
                          type: string
                          pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        schedule:
                          description: "Default: \"0 3 * * *\"."
                          type: string
                          pattern: "^[-*/,0-9A-Za-z]+( [-*/,0-9A-Za-z]+){4}$"
                        retentionDays:
                          description: "How long a backup is kept. Default: 30."
                          type: integer
                          minimum: 1
                          maximum: 3650
                    etcd:
                      description: "Snapshots of the hosted control planes' etcd, encrypted to the platform's age recipients. Default: off."
                      type: object
                      properties:
                        enabled:
                          description: Set it to false to switch it off.
                          type: boolean
                        destinations:
                          description: "Where it writes. Default: all."
                          minItems: 1
                          type: array
                          items:
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        schedule:
                          description: "Default: \"0 * * * *\"."
                          type: string
                          pattern: "^[-*/,0-9A-Za-z]+( [-*/,0-9A-Za-z]+){4}$"
                        retentionDays:
                          description: "How long a snapshot is kept. Default: 7."
                          type: integer
                          minimum: 1
                          maximum: 3650
              required:
                - version
              description: What is wanted.
            status:
              type: object
              properties:
                phase:
                  description: The state of the whole.
                  type: string
                  enum:
                    - Installing
                    - Ready
                    - Upgrading
                    - Degraded
                    - Failed
                version:
                  description: The release at which every component that others wait for was last ready.
                  type: string
                  minLength: 1
                blocking:
                  description: The components that hold the others back.
                  type: string
                  minLength: 1
                components:
                  description: The state of each, in the order of installation.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The component.
                      layer:
                        type: string
                        minLength: 1
                        description: The layer that holds it.
                      state:
                        description: Waiting means that another holds it back.
                        type: string
                        enum:
                          - Waiting
                          - Progressing
                          - Ready
                          - Failed
                      version:
                        description: The version that is wanted.
                        type: string
                        minLength: 1
                      installedVersion:
                        description: The version that runs.
                        type: string
                        minLength: 1
                      optional:
                        description: Nothing waits for it.
                        type: boolean
                      message:
                        description: Why it is not ready.
                        type: string
                        minLength: 1
                    required:
                      - name
                      - layer
                      - state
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
