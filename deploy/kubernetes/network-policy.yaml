# A machine needs no network: its traffic travels to twin's proxy inside the `exec` stream.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: twin-machines
  namespace: twin-machines
spec:
  podSelector:
    matchExpressions:
      - key: twin/machine
        operator: Exists
  policyTypes: [Ingress, Egress]
