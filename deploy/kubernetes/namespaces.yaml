# Machines have a namespace to themselves, because whoever may create pods in one can read its secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: twin
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: Namespace
metadata:
  name: twin-machines
  labels:
    # A pod needs NET_ADMIN to take its own network down, which `baseline` does not admit.
    # admission-policy.yaml sets the limits here instead.
    pod-security.kubernetes.io/enforce: privileged
