# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: Namespace
metadata:
  name: payments
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    butler.butlerlabs.dev/holds-clusters: "true"
    butler.butlerlabs.dev/team: payments
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: butler-sync
  namespace: payments
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler-sync
  namespace: payments
roleRef:
  kind: ClusterRole
  name: butler-sync
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-sync
    namespace: payments
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: butler.members
  namespace: payments
  annotations:
    butler.butlerlabs.dev/access-level: viewer
    butler.butlerlabs.dev/access-to: namespace payments
roleRef:
  kind: ClusterRole
  name: butler-members-payments
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: User
    name: oidc:developer@example.com
    apiGroup: rbac.authorization.k8s.io
  - kind: User
    name: oidc:payments-lead@example.com
    apiGroup: rbac.authorization.k8s.io
