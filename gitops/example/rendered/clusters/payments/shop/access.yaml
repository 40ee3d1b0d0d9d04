# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-roster
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop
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
  - apiGroups:
      - ""
    resourceNames:
      - shop-ca
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - shop-roster
    resources:
      - configmaps
    verbs:
      - get
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-visitors
    resources:
      - rolebindings
    verbs:
      - get
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-guests
    resources:
      - roles
    verbs:
      - bind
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
