apiVersion: butler.butlerlabs.dev/v1alpha1
kind: Team
metadata:
  name: media
spec:
  displayName: Media
  resourceLimits:
    maxTotalNodes: 24
  access:
    users:
      - name: media-lead@example.com
        role: admin
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: User
metadata:
  name: media-lead
spec:
  email: media-lead@example.com
  forgeLogin: media-lead
---
apiVersion: butler.butlerlabs.dev/v1alpha1
kind: User
metadata:
  name: platform
spec:
  email: platform@example.com
  forgeLogin: platform-admin
  isPlatformAdmin: true
