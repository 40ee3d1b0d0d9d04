# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: butler-no-additions
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-engine
      expression: "(request.userInfo.username.endsWith(':butler-sync') && request.kind.kind == 'MachineDeployment') || (request.userInfo.username.endsWith(':argocd-application-controller') && object.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') != '')"
  matchConstraints:
    objectSelector:
      matchExpressions:
        - key: butler.butlerlabs.dev/cluster
          operator: Exists
    resourceRules:
      - apiGroups:
          - cluster.x-k8s.io
        apiVersions:
          - "*"
        operations:
          - CREATE
        resources:
          - machinedeployments
      - apiGroups:
          - helm.toolkit.fluxcd.io
        apiVersions:
          - "*"
        operations:
          - CREATE
        resources:
          - helmreleases
  paramKind:
    apiVersion: cluster.x-k8s.io/v1beta2
    kind: Cluster
  validations:
    - expression: "params.metadata.name != object.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('')"
      messageExpression: "'Cluster ' + params.metadata.name + ' is not Butler\\'s yet, so it gets no new ' + request.kind.kind"
      reason: Forbidden
