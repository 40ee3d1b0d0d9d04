# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: Namespace
metadata:
  name: butler-tenants
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/holds-clusters: "true"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: butler-sync
  namespace: butler-tenants
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler-sync
  namespace: butler-tenants
roleRef:
  kind: ClusterRole
  name: butler-sync
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-sync
    namespace: butler-tenants
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler.members
  namespace: butler-tenants
  annotations:
    butler.butlerlabs.dev/access-level: viewer
    butler.butlerlabs.dev/access-to: namespace butler-tenants
roleRef:
  kind: ClusterRole
  name: butler-members-butler-tenants
  apiGroup: rbac.authorization.k8s.io
