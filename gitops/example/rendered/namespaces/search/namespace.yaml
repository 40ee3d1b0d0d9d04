# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: Namespace
metadata:
  name: search
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/holds-clusters: "true"
    butler.butlerlabs.dev/team: search
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: butler-sync
  namespace: search
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler-sync
  namespace: search
roleRef:
  kind: ClusterRole
  name: butler-sync
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-sync
    namespace: search
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler.members
  namespace: search
  annotations:
    butler.butlerlabs.dev/access-level: viewer
    butler.butlerlabs.dev/access-to: namespace search
roleRef:
  kind: ClusterRole
  name: butler-members-search
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: User
    name: oidc:developer@example.com
    apiGroup: rbac.authorization.k8s.io
