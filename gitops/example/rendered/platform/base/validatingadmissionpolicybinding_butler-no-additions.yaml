# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: butler-no-additions
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  paramRef:
    parameterNotFoundAction: Allow
    selector:
      matchExpressions:
        - key: butler.butlerlabs.dev/cluster
          operator: DoesNotExist
  policyName: butler-no-additions
  validationActions:
    - Deny
