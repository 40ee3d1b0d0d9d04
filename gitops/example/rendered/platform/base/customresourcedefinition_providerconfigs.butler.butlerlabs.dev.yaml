# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerconfigs.butler.butlerlabs.dev
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/substitute: disabled
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ProviderConfig
    categories:
      - butler
    listKind: ProviderConfigList
    plural: providerconfigs
    shortNames:
      - pc
    singular: providerconfig
  scope: Namespaced
  versions:
    - name: v1alpha1
      additionalPrinterColumns:
        - name: Type
          jsonPath: ".spec.type"
          type: string
        - name: Scope
          jsonPath: ".spec.scope.type"
          type: string
        - name: Age
          jsonPath: ".metadata.creationTimestamp"
          type: date
      schema:
        openAPIV3Schema:
          description: A place where machines can run.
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
                aws:
                  description: For type aws.
                  properties:
                    accountID:
                      description: "The account, so that clusters in different ones may share a name. Default: all count as one account."
                      pattern: "^\\d{12}$"
                      type: string
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    cloudControllerInstanceProfile:
                      description: "For machines that run the cloud controller. Default: control-plane.cluster-api-provider-aws.sigs.k8s.io."
                      pattern: "^[\\w+=,.@-]{1,128}$"
                      type: string
                    credentialsRef:
                      description: "A Secret with the keys `AccessKeyID` and `SecretAccessKey`."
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
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: the region's."
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                      type: string
                    loadBalancingEndpoint:
                      description: "Only for the management cluster's machines and `provider validate`: Elastic Load Balancing's URL. Default: the region's."
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                      type: string
                    nodeInstanceProfile:
                      description: "For all other machines. Default: nodes.cluster-api-provider-aws.sigs.k8s.io."
                      pattern: "^[\\w+=,.@-]{1,128}$"
                      type: string
                    region:
                      description: The region.
                      pattern: "^[a-z]+(-[a-z]+)+-\\d+$"
                      type: string
                    secretsManager:
                      description: "Passes kubeadm's boot data through Secrets Manager, which needs images built for Cluster API. Default: false."
                      type: boolean
                    securityGroupIDs:
                      description: More security groups of that VPC for machines.
                      items:
                        pattern: "^sg-[0-9a-z]+$"
                        type: string
                      type: array
                    subnetIDs:
                      description: "Subnets of that VPC: private for machines, public for load balancers."
                      items:
                        pattern: "^subnet-[0-9a-z]+$"
                        type: string
                      type: array
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      items:
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                        type: string
                      minItems: 1
                      type: array
                    vpcID:
                      description: "An existing VPC. Default: one for each cluster."
                      pattern: "^vpc-[0-9a-z]+$"
                      type: string
                  required:
                    - credentialsRef
                    - region
                  type: object
                azure:
                  description: For type azure.
                  properties:
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    clientID:
                      description: "The service principal's application."
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                    credentialsRef:
                      description: "A Secret with the service principal's secret under the key `clientSecret`."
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
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: https://management.azure.com."
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                      type: string
                    imageURN:
                      description: A stock Marketplace image with cloud-init, for any Kubernetes version.
                      pattern: "^([\\w.-]+):([\\w.-]+):([\\w.-]+):([\\w.-]+)$"
                      type: string
                    location:
                      description: The region.
                      pattern: "^[a-z][a-z0-9]+$"
                      type: string
                    loginEndpoint:
                      description: "Only for the management cluster's machines and `provider validate`: where to get tokens. Default: https://login.microsoftonline.com."
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                      type: string
                    machineIdentity:
                      description: "The managed identity of machines, which the cloud controller acts as. Default: the service principal's secret is copied to them."
                      pattern: "^\\/subscriptions\\/[^/]+\\/resource[Gg]roups\\/[^/]+\\/providers\\/Microsoft\\.ManagedIdentity\\/userAssignedIdentities\\/[^/]+$"
                      type: string
                    resourceGroup:
                      description: "An existing resource group. Default: one for each cluster."
                      pattern: "^[-\\w.()]{1,90}$"
                      type: string
                    securityGroupName:
                      description: "That subnet's security group, where the cloud controller opens ports."
                      pattern: "^[-\\w.]{1,80}$"
                      type: string
                    subnetName:
                      description: The subnet of that network for machines.
                      pattern: "^[-\\w.]{1,80}$"
                      type: string
                    subscriptionID:
                      description: The subscription.
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      items:
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                        type: string
                      minItems: 1
                      type: array
                    tenantID:
                      description: "The service principal's directory."
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                    vnetName:
                      description: "An existing virtual network in that group. Default: one for each cluster."
                      pattern: "^[-\\w.]{1,80}$"
                      type: string
                  required:
                    - credentialsRef
                    - tenantID
                    - clientID
                    - subscriptionID
                    - location
                  type: object
                gcp:
                  description: For type gcp.
                  properties:
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    credentialsRef:
                      description: "A Secret with a service account's JSON key under the key `credentials`."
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
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: https://compute.googleapis.com."
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                      type: string
                    image:
                      description: A stock image with cloud-init, for any Kubernetes version.
                      minLength: 1
                      type: string
                    imageFamily:
                      description: The same, as the newest image of a family.
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    imageProject:
                      description: "The project of images that are given by name alone. Default: projectID."
                      pattern: "^([a-z0-9.-]+:)?[a-z][-a-z0-9]*[a-z0-9]$"
                      type: string
                    network:
                      description: "An existing VPC network with Cloud NAT. Default: one for each cluster."
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    projectID:
                      description: The project.
                      pattern: "^([a-z0-9.-]+:)?[a-z][-a-z0-9]*[a-z0-9]$"
                      type: string
                    region:
                      description: The region.
                      pattern: "^[a-z]+-[a-z]+\\d+$"
                      type: string
                    serviceAccount:
                      description: "The service account of machines, which the cloud controller acts as. Default: Compute Engine's."
                      pattern: "^[^@\\s]+@[^@\\s]+$"
                      type: string
                    subnetwork:
                      description: "The subnet of that network. Default: the region's, in an auto mode network."
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    tags:
                      description: More network tags for machines.
                      items:
                        pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                        type: string
                      type: array
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      items:
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                        type: string
                      minItems: 1
                      type: array
                    zone:
                      description: "The zone of control planes, and of pools that name none. Default: the whole region."
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                  required:
                    - credentialsRef
                    - projectID
                    - region
                  type: object
                harvester:
                  description: For type harvester.
                  properties:
                    namespace:
                      description: "The Harvester namespace for virtual machines. Default: default."
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                      type: string
                    credentialsRef:
                      description: "A Secret with Harvester's kubeconfig under the key `kubeconfig`."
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
                    imageName:
                      description: A stock Linux image for any Kubernetes version, as namespace/name.
                      pattern: "^([a-z0-9-]+\\/)?[a-z0-9.-]+$"
                      type: string
                    networkName:
                      description: The VM network, as namespace/name. It needs DHCP.
                      pattern: "^([a-z0-9-]+\\/)?[a-z0-9.-]+$"
                      type: string
                    storageClassName:
                      description: "The StorageClass of that image. Default: butler-provider looks it up."
                      minLength: 1
                      type: string
                  required:
                    - credentialsRef
                    - networkName
                  type: object
                images:
                  description: Images for Kubernetes versions. The first that suits a cluster is its default.
                  items:
                    properties:
                      name:
                        description: The image, as the provider names it.
                        minLength: 1
                        type: string
                      kubernetesVersion:
                        description: "The version of kubeadm and kubelet that it holds. Default: it suits any."
                        pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                        type: string
                      storageClassName:
                        description: "Harvester only: the image's StorageClass. Default: butler-provider looks it up."
                        minLength: 1
                        type: string
                      talosVersion:
                        description: Marks a Talos image, and gives its version.
                        pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                        type: string
                      withdrawn:
                        description: No cluster gets it any more. Those that have it are reported, and an upgrade replaces it.
                        type: boolean
                    required:
                      - name
                    type: object
                  type: array
                instanceTypes:
                  description: "Clouds only: sizes that pools may name, besides those that Butler knows."
                  items:
                    properties:
                      name:
                        description: As the cloud names it.
                        pattern: "^[\\w.-]{1,100}$"
                        type: string
                      cpu:
                        description: Its virtual CPUs.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      memory:
                        description: Its memory.
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                        type: string
                    required:
                      - name
                      - cpu
                      - memory
                    type: object
                  type: array
                limits:
                  description: How much of it one team may use.
                  properties:
                    maxClustersPerTeam:
                      description: Clusters.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    maxNodesPerTeam:
                      description: Workers.
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                  type: object
                network:
                  description: "Its machines' network."
                  properties:
                    dnsServers:
                      description: Name servers of machines.
                      items:
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                        type: string
                      type: array
                    gateway:
                      description: "Where machines have fixed addresses: their router."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                      type: string
                    loadBalancer:
                      description: Load-balancer ranges.
                      properties:
                        defaultPoolSize:
                          description: "Addresses that a cluster gets. Default: the pool's."
                          maximum: 4096
                          minimum: 1
                          type: integer
                      type: object
                    poolRefs:
                      description: "The NetworkPools that its clusters take addresses from. Default: all that name no network."
                      items:
                        properties:
                          name:
                            description: Its name.
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            type: string
                          priority:
                            description: "Lower goes first. Default: the order given."
                            maximum: 2147483647
                            minimum: 0
                            type: integer
                        required:
                          - name
                        type: object
                      type: array
                    subnet:
                      description: "Where machines have fixed addresses: their network."
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                      type: string
                    timeServers:
                      description: "NTP servers of machines. Default: the platform's."
                      items:
                        pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                        type: string
                      type: array
                  type: object
                nutanix:
                  description: For type nutanix.
                  properties:
                    bootType:
                      description: "Their firmware. Default: legacy."
                      enum:
                        - legacy
                        - uefi
                      type: string
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    clusterUUID:
                      description: The Prism Element cluster for virtual machines.
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                    credentialsRef:
                      description: "A Secret with a Prism Central user's `username` and `password`."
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
                    endpoint:
                      description: "Prism Central's URL."
                      pattern: "^https:\\/\\/[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[1-9][0-9]{0,4})?\\/?$"
                      type: string
                    failureDomains:
                      description: Other places for machines, under the same Prism Central.
                      items:
                        properties:
                          name:
                            description: The name that pools give as their failureDomain.
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                          clusterUUID:
                            description: Its Prism Element cluster.
                            pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                            type: string
                          controlPlane:
                            description: Standalone control planes spread over the domains that have this, which must share a layer-2 network.
                            type: boolean
                          subnetUUID:
                            description: Its subnet.
                            pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                            type: string
                        required:
                          - name
                          - clusterUUID
                          - subnetUUID
                        type: object
                      type: array
                    imageUUID:
                      description: A stock Linux image for any Kubernetes version.
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                    insecure:
                      description: Skips the check of its certificate.
                      type: boolean
                    port:
                      description: "Its port. Default: the one in the URL, else 9440."
                      maximum: 65535
                      minimum: 1
                      type: integer
                    project:
                      description: "The project of virtual machines, by name or UUID. Default: none."
                      minLength: 1
                      type: string
                    subnetUUID:
                      description: Their subnet. It needs IP address management or DHCP.
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      type: string
                  required:
                    - credentialsRef
                    - endpoint
                    - clusterUUID
                    - subnetUUID
                  type: object
                patches:
                  description: Edits to the Cluster API objects of all its clusters.
                  items:
                    properties:
                      merge:
                        description: "A JSON merge patch of the object: mappings merge, lists replace, null removes."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      operations:
                        description: "A JSON patch of the object, applied after `merge`."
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
                            value:
                              description: The value to add or replace with.
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                            - op
                            - path
                          type: object
                        type: array
                      target:
                        description: The Cluster API objects to change.
                        properties:
                          kind:
                            description: The kind of rendered object, such as KubeadmConfigTemplate.
                            minLength: 1
                            type: string
                          pool:
                            description: "Only this pool's objects. The control plane's pool is named control-plane."
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            type: string
                        required:
                          - kind
                        type: object
                    required:
                      - target
                    type: object
                  type: array
                prices:
                  description: What things cost for a month. Plans and reports show no cost without them.
                  properties:
                    cpu:
                      description: Of one virtual CPU.
                      minimum: 0
                      type: number
                    currency:
                      description: Its three-letter code.
                      pattern: "^[A-Z]{3}$"
                      type: string
                    diskGi:
                      description: Of 1Gi of root disk.
                      minimum: 0
                      type: number
                    hostedControlPlane:
                      description: Of one hosted control plane.
                      minimum: 0
                      type: number
                    instanceTypes:
                      additionalProperties:
                        minimum: 0
                        type: number
                      description: "By name: of one machine, in place of its CPUs and memory."
                      type: object
                    memoryGi:
                      description: Of 1Gi of memory.
                      minimum: 0
                      type: number
                  required:
                    - currency
                  type: object
                proxmox:
                  description: For type proxmox.
                  properties:
                    bootDisk:
                      description: "The templates' disk that is grown to a pool's size. Default: scsi0."
                      pattern: "^(scsi|virtio|sata)[0-9]+$"
                      type: string
                    bridge:
                      description: "The bridge or VNet that machines join. Default: vmbr0."
                      minLength: 1
                      type: string
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                      type: string
                    credentialsRef:
                      description: "A Secret with an API token's ID as `token` and its value as `secret`."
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
                    endpoint:
                      description: "The API's URL, such as https://pve.example.com:8006."
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      type: string
                    insecure:
                      description: Skips the check of its certificate.
                      type: boolean
                    memoryPercent:
                      description: "How much of a node's memory its virtual machines may be given in all. Default: 100."
                      maximum: 1000
                      minimum: 1
                      type: integer
                    nodes:
                      description: The nodes for virtual machines.
                      items:
                        minLength: 1
                        type: string
                      minItems: 1
                      type: array
                    pool:
                      description: "The resource pool that they are put in. Default: none."
                      minLength: 1
                      type: string
                    storage:
                      description: The storage for their disks.
                      minLength: 1
                      type: string
                    templateID:
                      description: A stock Linux template for any Kubernetes version.
                      maximum: 999999999
                      minimum: 100
                      type: integer
                    templateNode:
                      description: "The node that holds the templates named by ID. Tenant clusters need it if `nodes` has several."
                      minLength: 1
                      type: string
                    vlan:
                      description: "Their VLAN tag. Default: none."
                      maximum: 4094
                      minimum: 1
                      type: integer
                    vmidRange:
                      description: "The IDs that they may take. Default: any that is free."
                      properties:
                        end:
                          description: The last ID.
                          maximum: 999999999
                          minimum: 100
                          type: integer
                        start:
                          description: The first ID.
                          maximum: 999999999
                          minimum: 100
                          type: integer
                      required:
                        - start
                        - end
                      type: object
                  required:
                    - credentialsRef
                    - endpoint
                    - nodes
                    - storage
                  type: object
                scope:
                  description: Who may use it.
                  properties:
                    teamRef:
                      description: "For type team: the only team that may use it."
                      properties:
                        name:
                          description: Its name.
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          type: string
                      required:
                        - name
                      type: object
                    type:
                      description: "Default: platform."
                      enum:
                        - platform
                        - team
                      type: string
                  type: object
                type:
                  description: The infrastructure. Its settings go in the field of that name.
                  enum:
                    - harvester
                    - nutanix
                    - proxmox
                    - aws
                    - azure
                    - gcp
                  type: string
                  x-kubernetes-validations:
                    - message: is immutable
                      rule: self == oldSelf
              required:
                - type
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
