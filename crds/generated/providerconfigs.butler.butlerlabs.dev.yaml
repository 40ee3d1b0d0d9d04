# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: providerconfigs.butler.butlerlabs.dev
spec:
  group: butler.butlerlabs.dev
  names:
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    singular: providerconfig
    shortNames:
      - pc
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
          type: object
          description: A place where machines can run.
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
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                  description: The infrastructure. Its settings go in the field of that name.
                  type: string
                  enum:
                    - harvester
                    - nutanix
                    - proxmox
                    - aws
                    - azure
                    - gcp
                harvester:
                  description: For type harvester.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with Harvester's kubeconfig under the key `kubeconfig`."
                    namespace:
                      description: "The Harvester namespace for virtual machines. Default: default."
                      type: string
                      pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                    networkName:
                      type: string
                      pattern: "^([a-z0-9-]+\\/)?[a-z0-9.-]+$"
                      description: The VM network, as namespace/name. It needs DHCP.
                    imageName:
                      description: A stock Linux image for any Kubernetes version, as namespace/name.
                      type: string
                      pattern: "^([a-z0-9-]+\\/)?[a-z0-9.-]+$"
                    storageClassName:
                      description: "The StorageClass of that image. Default: butler-provider looks it up."
                      type: string
                      minLength: 1
                  required:
                    - credentialsRef
                    - networkName
                nutanix:
                  description: For type nutanix.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with a Prism Central user's `username` and `password`."
                    endpoint:
                      type: string
                      pattern: "^https:\\/\\/[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?(:[1-9][0-9]{0,4})?\\/?$"
                      description: "Prism Central's URL."
                    port:
                      description: "Its port. Default: the one in the URL, else 9440."
                      type: integer
                      minimum: 1
                      maximum: 65535
                    insecure:
                      description: Skips the check of its certificate.
                      type: boolean
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                    clusterUUID:
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      description: The Prism Element cluster for virtual machines.
                    subnetUUID:
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      description: Their subnet. It needs IP address management or DHCP.
                    imageUUID:
                      description: A stock Linux image for any Kubernetes version.
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                    project:
                      description: "The project of virtual machines, by name or UUID. Default: none."
                      type: string
                      minLength: 1
                    bootType:
                      description: "Their firmware. Default: legacy."
                      type: string
                      enum:
                        - legacy
                        - uefi
                    failureDomains:
                      description: Other places for machines, under the same Prism Central.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                            description: The name that pools give as their failureDomain.
                          clusterUUID:
                            type: string
                            pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                            description: Its Prism Element cluster.
                          subnetUUID:
                            type: string
                            pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                            description: Its subnet.
                          controlPlane:
                            description: Standalone control planes spread over the domains that have this, which must share a layer-2 network.
                            type: boolean
                        required:
                          - name
                          - clusterUUID
                          - subnetUUID
                  required:
                    - credentialsRef
                    - endpoint
                    - clusterUUID
                    - subnetUUID
                proxmox:
                  description: For type proxmox.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with an API token's ID as `token` and its value as `secret`."
                    endpoint:
                      type: string
                      pattern: "^https?:\\/\\/[^\\s@/]+(\\/\\S*)?$"
                      description: "The API's URL, such as https://pve.example.com:8006."
                    insecure:
                      description: Skips the check of its certificate.
                      type: boolean
                    caBundle:
                      description: "A private authority that signed the API's certificate, in PEM. Default: public authorities only."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                    nodes:
                      minItems: 1
                      type: array
                      items:
                        type: string
                        minLength: 1
                      description: The nodes for virtual machines.
                    storage:
                      type: string
                      minLength: 1
                      description: The storage for their disks.
                    templateID:
                      description: A stock Linux template for any Kubernetes version.
                      type: integer
                      minimum: 100
                      maximum: 999999999
                    templateNode:
                      description: "The node that holds the templates named by ID. Tenant clusters need it if `nodes` has several."
                      type: string
                      minLength: 1
                    bootDisk:
                      description: "The templates' disk that is grown to a pool's size. Default: scsi0."
                      type: string
                      pattern: "^(scsi|virtio|sata)[0-9]+$"
                    bridge:
                      description: "The bridge or VNet that machines join. Default: vmbr0."
                      type: string
                      minLength: 1
                    vlan:
                      description: "Their VLAN tag. Default: none."
                      type: integer
                      minimum: 1
                      maximum: 4094
                    pool:
                      description: "The resource pool that they are put in. Default: none."
                      type: string
                      minLength: 1
                    vmidRange:
                      description: "The IDs that they may take. Default: any that is free."
                      type: object
                      properties:
                        start:
                          type: integer
                          minimum: 100
                          maximum: 999999999
                          description: The first ID.
                        end:
                          type: integer
                          minimum: 100
                          maximum: 999999999
                          description: The last ID.
                      required:
                        - start
                        - end
                    memoryPercent:
                      description: "How much of a node's memory its virtual machines may be given in all. Default: 100."
                      type: integer
                      minimum: 1
                      maximum: 1000
                  required:
                    - credentialsRef
                    - endpoint
                    - nodes
                    - storage
                aws:
                  description: For type aws.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with the keys `AccessKeyID` and `SecretAccessKey`."
                    region:
                      type: string
                      pattern: "^[a-z]+(-[a-z]+)+-\\d+$"
                      description: The region.
                    accountID:
                      description: "The account, so that clusters in different ones may share a name. Default: all count as one account."
                      type: string
                      pattern: "^\\d{12}$"
                    vpcID:
                      description: "An existing VPC. Default: one for each cluster."
                      type: string
                      pattern: "^vpc-[0-9a-z]+$"
                    subnetIDs:
                      description: "Subnets of that VPC: private for machines, public for load balancers."
                      type: array
                      items:
                        type: string
                        pattern: "^subnet-[0-9a-z]+$"
                    securityGroupIDs:
                      description: More security groups of that VPC for machines.
                      type: array
                      items:
                        type: string
                        pattern: "^sg-[0-9a-z]+$"
                    cloudControllerInstanceProfile:
                      description: "For machines that run the cloud controller. Default: control-plane.cluster-api-provider-aws.sigs.k8s.io."
                      type: string
                      pattern: "^[\\w+=,.@-]{1,128}$"
                    nodeInstanceProfile:
                      description: "For all other machines. Default: nodes.cluster-api-provider-aws.sigs.k8s.io."
                      type: string
                      pattern: "^[\\w+=,.@-]{1,128}$"
                    secretsManager:
                      description: "Passes kubeadm's boot data through Secrets Manager, which needs images built for Cluster API. Default: false."
                      type: boolean
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      minItems: 1
                      type: array
                      items:
                        type: string
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: the region's."
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                    loadBalancingEndpoint:
                      description: "Only for the management cluster's machines and `provider validate`: Elastic Load Balancing's URL. Default: the region's."
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                  required:
                    - credentialsRef
                    - region
                azure:
                  description: For type azure.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with the service principal's secret under the key `clientSecret`."
                    tenantID:
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      description: "The service principal's directory."
                    clientID:
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      description: "The service principal's application."
                    subscriptionID:
                      type: string
                      pattern: "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"
                      description: The subscription.
                    location:
                      type: string
                      pattern: "^[a-z][a-z0-9]+$"
                      description: The region.
                    machineIdentity:
                      description: "The managed identity of machines, which the cloud controller acts as. Default: the service principal's secret is copied to them."
                      type: string
                      pattern: "^\\/subscriptions\\/[^/]+\\/resource[Gg]roups\\/[^/]+\\/providers\\/Microsoft\\.ManagedIdentity\\/userAssignedIdentities\\/[^/]+$"
                    resourceGroup:
                      description: "An existing resource group. Default: one for each cluster."
                      type: string
                      pattern: "^[-\\w.()]{1,90}$"
                    vnetName:
                      description: "An existing virtual network in that group. Default: one for each cluster."
                      type: string
                      pattern: "^[-\\w.]{1,80}$"
                    subnetName:
                      description: The subnet of that network for machines.
                      type: string
                      pattern: "^[-\\w.]{1,80}$"
                    securityGroupName:
                      description: "That subnet's security group, where the cloud controller opens ports."
                      type: string
                      pattern: "^[-\\w.]{1,80}$"
                    imageURN:
                      description: A stock Marketplace image with cloud-init, for any Kubernetes version.
                      type: string
                      pattern: "^([\\w.-]+):([\\w.-]+):([\\w.-]+):([\\w.-]+)$"
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      minItems: 1
                      type: array
                      items:
                        type: string
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: https://management.azure.com."
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                    loginEndpoint:
                      description: "Only for the management cluster's machines and `provider validate`: where to get tokens. Default: https://login.microsoftonline.com."
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                  required:
                    - credentialsRef
                    - tenantID
                    - clientID
                    - subscriptionID
                    - location
                gcp:
                  description: For type gcp.
                  type: object
                  properties:
                    credentialsRef:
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
                      description: "A Secret with a service account's JSON key under the key `credentials`."
                    projectID:
                      type: string
                      pattern: "^([a-z0-9.-]+:)?[a-z][-a-z0-9]*[a-z0-9]$"
                      description: The project.
                    region:
                      type: string
                      pattern: "^[a-z]+-[a-z]+\\d+$"
                      description: The region.
                    zone:
                      description: "The zone of control planes, and of pools that name none. Default: the whole region."
                      type: string
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                    network:
                      description: "An existing VPC network with Cloud NAT. Default: one for each cluster."
                      type: string
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                    subnetwork:
                      description: "The subnet of that network. Default: the region's, in an auto mode network."
                      type: string
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                    image:
                      description: A stock image with cloud-init, for any Kubernetes version.
                      type: string
                      minLength: 1
                    imageFamily:
                      description: The same, as the newest image of a family.
                      type: string
                      pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                    imageProject:
                      description: "The project of images that are given by name alone. Default: projectID."
                      type: string
                      pattern: "^([a-z0-9.-]+:)?[a-z][-a-z0-9]*[a-z0-9]$"
                    serviceAccount:
                      description: "The service account of machines, which the cloud controller acts as. Default: Compute Engine's."
                      type: string
                      pattern: "^[^@\\s]+@[^@\\s]+$"
                    tags:
                      description: More network tags for machines.
                      type: array
                      items:
                        type: string
                        pattern: "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"
                    talosAPISources:
                      description: "The networks that may reach Talos's API, the management cluster's among them. Default: any."
                      minItems: 1
                      type: array
                      items:
                        type: string
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    endpoint:
                      description: "Only for the management cluster's machines and `provider validate`: the API's URL. Default: https://compute.googleapis.com."
                      type: string
                      pattern: "^https:\\/\\/[^\\s@/]+\\/?$"
                    caBundle:
                      description: "Only for the management cluster's machines and `provider validate`: a private authority that signed the API's certificate, in PEM."
                      type: string
                      pattern: "^\\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\\s]+-----END CERTIFICATE-----\\s*)+$"
                  required:
                    - credentialsRef
                    - projectID
                    - region
                images:
                  description: Images for Kubernetes versions. The first that suits a cluster is its default.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The image, as the provider names it.
                      kubernetesVersion:
                        description: "The version of kubeadm and kubelet that it holds. Default: it suits any."
                        type: string
                        pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      talosVersion:
                        description: Marks a Talos image, and gives its version.
                        type: string
                        pattern: "^v?(0|[1-9]\\d*)\\.(0|[1-9]\\d*)\\.(0|[1-9]\\d*)$"
                      storageClassName:
                        description: "Harvester only: the image's StorageClass. Default: butler-provider looks it up."
                        type: string
                        minLength: 1
                      withdrawn:
                        description: No cluster gets it any more. Those that have it are reported, and an upgrade replaces it.
                        type: boolean
                    required:
                      - name
                instanceTypes:
                  description: "Clouds only: sizes that pools may name, besides those that Butler knows."
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        pattern: "^[\\w.-]{1,100}$"
                        description: As the cloud names it.
                      cpu:
                        type: integer
                        minimum: 1
                        maximum: 1024
                        description: Its virtual CPUs.
                      memory:
                        description: Its memory.
                        type: string
                        pattern: "^(\\d+(?:\\.\\d+)?)(Mi|Gi|Ti)$"
                    required:
                      - name
                      - cpu
                      - memory
                network:
                  description: "Its machines' network."
                  type: object
                  properties:
                    poolRefs:
                      description: "The NetworkPools that its clusters take addresses from. Default: all that name no network."
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            maxLength: 253
                            pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                            description: Its name.
                          priority:
                            description: "Lower goes first. Default: the order given."
                            type: integer
                            minimum: 0
                            maximum: 2147483647
                        required:
                          - name
                    subnet:
                      description: "Where machines have fixed addresses: their network."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}\\/(3[0-2]|[12]?\\d)$"
                    gateway:
                      description: "Where machines have fixed addresses: their router."
                      type: string
                      pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                    dnsServers:
                      description: Name servers of machines.
                      type: array
                      items:
                        type: string
                        pattern: "^(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}$"
                    timeServers:
                      description: "NTP servers of machines. Default: the platform's."
                      type: array
                      items:
                        type: string
                        pattern: "^(\\*\\.)?[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$"
                    loadBalancer:
                      description: Load-balancer ranges.
                      type: object
                      properties:
                        defaultPoolSize:
                          description: "Addresses that a cluster gets. Default: the pool's."
                          type: integer
                          minimum: 1
                          maximum: 4096
                scope:
                  description: Who may use it.
                  type: object
                  properties:
                    type:
                      description: "Default: platform."
                      type: string
                      enum:
                        - platform
                        - team
                    teamRef:
                      description: "For type team: the only team that may use it."
                      type: object
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
                          description: Its name.
                      required:
                        - name
                limits:
                  description: How much of it one team may use.
                  type: object
                  properties:
                    maxClustersPerTeam:
                      description: Clusters.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                    maxNodesPerTeam:
                      description: Workers.
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                prices:
                  description: What things cost for a month. Plans and reports show no cost without them.
                  type: object
                  properties:
                    currency:
                      type: string
                      pattern: "^[A-Z]{3}$"
                      description: Its three-letter code.
                    cpu:
                      description: Of one virtual CPU.
                      type: number
                      minimum: 0
                    memoryGi:
                      description: Of 1Gi of memory.
                      type: number
                      minimum: 0
                    diskGi:
                      description: Of 1Gi of root disk.
                      type: number
                      minimum: 0
                    instanceTypes:
                      description: "By name: of one machine, in place of its CPUs and memory."
                      type: object
                      additionalProperties:
                        type: number
                        minimum: 0
                    hostedControlPlane:
                      description: Of one hosted control plane.
                      type: number
                      minimum: 0
                  required:
                    - currency
                patches:
                  description: Edits to the Cluster API objects of all its clusters.
                  type: array
                  items:
                    type: object
                    properties:
                      target:
                        type: object
                        properties:
                          kind:
                            type: string
                            minLength: 1
                            description: The kind of rendered object, such as KubeadmConfigTemplate.
                          pool:
                            description: "Only this pool's objects. The control plane's pool is named control-plane."
                            type: string
                            pattern: "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"
                        required:
                          - kind
                        description: The Cluster API objects to change.
                      merge:
                        description: "A JSON merge patch of the object: mappings merge, lists replace, null removes."
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      operations:
                        description: "A JSON patch of the object, applied after `merge`."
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
                          required:
                            - op
                            - path
                    required:
                      - target
              required:
                - type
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
