# Written by `butlerctl synth`. Edit fleet/ instead.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: butler-certificate-requests
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-person-or-pod
      expression: "['oidc:', 'system:serviceaccount:'].exists(p, request.userInfo.username.startsWith(p))"
  matchConstraints:
    resourceRules:
      - apiGroups:
          - certificates.k8s.io
        apiVersions:
          - "*"
        operations:
          - CREATE
        resources:
          - certificatesigningrequests
  validations:
    - expression: "object.spec.signerName == 'butler.butlerlabs.dev/tenant-client' || authorizer.group('certificates.k8s.io').resource('certificatesigningrequests').check('list').allowed() || authorizer.group('certificates.k8s.io').resource('certificatesigningrequests').check('watch').allowed()"
      message: you may ask only the signer butler.butlerlabs.dev/tenant-client
      reason: Forbidden
