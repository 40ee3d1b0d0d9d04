# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: preview-blue-roster
  namespace: search
  annotations:
    kustomize.toolkit.fluxcd.io/substitute: disabled
  labels:
    butler.butlerlabs.dev/cluster: preview-blue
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
  name: preview-blue-status
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-blue
rules:
  - apiGroups:
      - ""
    resourceNames:
      - preview-blue-kubeconfig
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - preview-blue-ca
    resources:
      - secrets
    verbs:
      - get
  - apiGroups:
      - ""
    resourceNames:
      - preview-blue-roster
    resources:
      - configmaps
    verbs:
      - get
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - preview-blue-visitors
    resources:
      - rolebindings
    verbs:
      - get
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resourceNames:
      - preview-blue-guests
    resources:
      - roles
    verbs:
      - bind
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: preview-blue-status
  namespace: search
  labels:
    butler.butlerlabs.dev/cluster: preview-blue
roleRef:
  kind: Role
  name: preview-blue-status
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: ServiceAccount
    name: butler-controller
    namespace: butler-system
