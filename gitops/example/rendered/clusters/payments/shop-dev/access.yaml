# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-dev-roster
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop-dev
    butler.butlerlabs.dev/roster: "true"
data:
  roster.yaml: |
    operators:
      - kind: user
        name: developer@example.com
      - kind: user
        name: payments-lead@example.com
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: shop-dev-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop-dev
rules:
  - apiGroups:
      - ""
    resourceNames:
      - shop-dev-kubeconfig
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - shop-dev-ca
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - shop-dev-roster
    resources:
      - configmaps
    verbs:
      - get
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-dev-visitors
    resources:
      - rolebindings
    verbs:
      - get
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-dev-guests
    resources:
      - roles
    verbs:
      - bind
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-dev-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop-dev
roleRef:
  kind: Role
  name: shop-dev-status
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-controller
    namespace: butler-system
