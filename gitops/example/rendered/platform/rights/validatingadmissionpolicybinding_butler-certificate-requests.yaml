# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: butler-certificate-requests
spec:
  policyName: butler-certificate-requests
  validationActions:
    - Deny
