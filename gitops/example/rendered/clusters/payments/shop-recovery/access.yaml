# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-recovery-roster
  namespace: payments
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: shop-recovery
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
  name: shop-recovery-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop-recovery
rules:
  - apiGroups:
      - ""
    resourceNames:
      - shop-recovery-kubeconfig
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - shop-recovery-ca
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - shop-recovery-roster
    resources:
      - configmaps
    verbs:
      - get
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-recovery-visitors
    resources:
      - rolebindings
    verbs:
      - get
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - shop-recovery-guests
    resources:
      - roles
    verbs:
      - bind
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: shop-recovery-status
  namespace: payments
  labels:
    butler.butlerlabs.dev/cluster: shop-recovery
roleRef:
  kind: Role
  name: shop-recovery-status
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-controller
    namespace: butler-system
