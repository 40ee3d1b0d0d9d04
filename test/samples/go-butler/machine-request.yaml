apiVersion: butler.butlerlabs.dev/v1alpha1
kind: MachineRequest
metadata:
  name: hub-worker-0
spec:
  providerRef: { name: rack-2, namespace: default }
  machineName: hub-worker-0
  role: worker
  cpu: 6
  memoryMB: 12288
  diskGB: 60
