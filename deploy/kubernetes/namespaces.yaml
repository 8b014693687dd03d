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
    # A machine's user is root, with no capabilities, which `restricted` does not admit.
    pod-security.kubernetes.io/enforce: baseline
