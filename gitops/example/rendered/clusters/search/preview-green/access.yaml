# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: preview-green-roster
  namespace: search
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: preview-green
    butler.butlerlabs.dev/roster: "true"
data:
  roster.yaml: |
    operators:
      - kind: user
        name: developer@example.com
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: preview-green-status
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
rules:
  - apiGroups:
      - ""
    resourceNames:
      - preview-green-kubeconfig
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - preview-green-ca
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - preview-green-roster
    resources:
      - configmaps
    verbs:
      - get
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - preview-green-visitors
    resources:
      - rolebindings
    verbs:
      - get
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - preview-green-guests
    resources:
      - roles
    verbs:
      - bind
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: preview-green-status
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-green
roleRef:
  kind: Role
  name: preview-green-status
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-controller
    namespace: butler-system
