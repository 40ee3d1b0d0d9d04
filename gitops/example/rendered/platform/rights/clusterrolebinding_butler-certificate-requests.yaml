# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: butler-certificate-requests
roleRef:
  kind: ClusterRole
  name: butler-certificate-requests
  apiGroup: rbac.authorization.k8s.io
subjects:
  - kind: Group
    name: system:authenticated
    apiGroup: rbac.authorization.k8s.io
