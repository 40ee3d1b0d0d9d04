# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: preview-blue-kubeconfig
  namespace: search
  annotations:
    butler.butlerlabs.dev/access-to: the admin kubeconfig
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: preview-blue-kubeconfig
  namespace: search
  annotations:
    butler.butlerlabs.dev/access-level: admin
    butler.butlerlabs.dev/access-to: the admin kubeconfig
  labels:
    butler.butlerlabs.dev/cluster: preview-blue
roleRef:
  kind: Role
  name: preview-blue-kubeconfig
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: User
    name: oidc:developer@example.com
    apiGroup: rbac.authorization.k8s.io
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
