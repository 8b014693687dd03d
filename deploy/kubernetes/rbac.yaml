apiVersion: v1
kind: ServiceAccount
metadata:
  name: twin
  namespace: twin
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: twin
  namespace: twin-machines
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, delete]
  # An exec over a WebSocket is a `get`. From Kubernetes 1.35 it also needs `create`.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: twin
  namespace: twin-machines
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: twin
subjects:
  - kind: ServiceAccount
    name: twin
    namespace: twin
