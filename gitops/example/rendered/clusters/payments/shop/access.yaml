# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-kubeconfig
  namespace: payments
  annotations:
    butler.butlerlabs.dev/access-to: the admin kubeconfig
  labels:
    butler.butlerlabs.dev/cluster: shop
rules:
  - apiGroups:
      - ""
    resourceNames:
      - shop-kubeconfig
    resources:
      - secrets
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-kubeconfig
  namespace: payments
  annotations:
    butler.butlerlabs.dev/access-level: admin
    butler.butlerlabs.dev/access-to: the admin kubeconfig
  labels:
    butler.butlerlabs.dev/cluster: shop
roleRef:
  kind: Role
  name: shop-kubeconfig
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: User
    name: oidc:developer@example.com
    apiGroup: rbac.authorization.k8s.io
  - kind: User
    name: oidc:payments-lead@example.com
    apiGroup: rbac.authorization.k8s.io
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
rules:
  - apiGroups:
      - ""
    resourceNames:
      - shop-kubeconfig
    resources:
      - secrets
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop
roleRef:
  kind: Role
  name: shop-status
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-controller
    namespace: butler-system
