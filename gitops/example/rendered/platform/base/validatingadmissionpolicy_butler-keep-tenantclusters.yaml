# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: butler-keep-tenantclusters
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - butler.butlerlabs.dev
        apiVersions:
          - v1alpha1
        operations:
          - DELETE
        resources:
          - tenantclusters
  validations:
    - expression: "oldObject.spec.?state.orValue('') in ['Deleted', 'Released']"
      messageExpression: "'cluster ' + oldObject.metadata.name + ' has no tombstone: to destroy it, run butlerctl cluster delete ' + oldObject.metadata.name + ' -n ' + oldObject.metadata.namespace"
      reason: Forbidden
