apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - admission-policy.yaml
  - namespaces.yaml
  - network-policy.yaml
  - rbac.yaml
  - server.yaml
images:
  - name: localhost/twin-server
    # Where you pushed the image, such as registry.example.com/twin.
    newName: localhost/twin-server
    newTag: latest
