# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: butler-no-takeover
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-engine
      expression: "request.userInfo.username.endsWith(':butler-sync') || (request.userInfo.username.endsWith(':argocd-application-controller') && object.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') != '')"
    - name: is-not-its-own
      expression: "oldObject == null || oldObject.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') == '' || oldObject.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') != object.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('')"
  matchConstraints:
    resourceRules:
      - apiGroups:
          - cluster.x-k8s.io
          - bootstrap.cluster.x-k8s.io
          - controlplane.cluster.x-k8s.io
          - infrastructure.cluster.x-k8s.io
        apiVersions:
          - v1beta2
        operations:
          - UPDATE
        resources:
          - clusters
          - machinedeployments
          - machinehealthchecks
          - kubeadmcontrolplanes
          - kubeadmconfigtemplates
      - apiGroups:
          - cluster.x-k8s.io
        apiVersions:
          - v1beta2
        operations:
          - CREATE
        resources:
          - clusters
  validations:
    - expression: "oldObject != null || !(object.metadata.?labels[?'butler.butlerlabs.dev/imported'].orValue('') != '')"
      messageExpression: "request.kind.kind + ' ' + object.metadata.name + ' is imported, but is not here: restore it from a backup, or run butlerctl cluster release'"
      reason: Forbidden
    - expression: "oldObject == null || (oldObject.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') == '' && (object.metadata.?labels[?'butler.butlerlabs.dev/cluster'].orValue('') == '' || object.metadata.?labels[?'butler.butlerlabs.dev/imported'].orValue('') != ''))"
      messageExpression: "request.kind.kind + ' ' + object.metadata.name + ' exists, and Butler neither made nor imported it for this cluster: run butlerctl cluster release, then butlerctl cluster import or choose another name'"
      reason: Forbidden
    - expression: "oldObject == null || object.?spec.orValue({}) == oldObject.?spec.orValue({})"
      messageExpression: "request.kind.kind + ' ' + object.metadata.name + ' differs from what was imported: run butlerctl cluster release, then import it again'"
      reason: Forbidden
