# Stands in for Pod Security's `baseline` in twin-machines, and admits one thing more: NET_ADMIN for the
# init container that takes a pod's own network down. Needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: twin-machines
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  variables:
    - name: all
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:
    - message: a machine shares no namespace, folder or port with its node
      expression: >-
        !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) &&
        !object.spec.?hostIPC.orValue(false) &&
        object.spec.?volumes.orValue([]).all(volume, !has(volume.hostPath)) &&
        variables.all.all(container, !has(container.ports) && !has(container.lifecycle) &&
          !has(container.livenessProbe) && !has(container.readinessProbe) && !has(container.startupProbe))
    - message: a machine is unprivileged, and keeps the runtime's own confinement
      expression: >-
        object.spec.?securityContext.?seccompProfile.?type.orValue('') == 'RuntimeDefault' &&
        object.spec.securityContext.?sysctls.orValue([]).all(sysctl, sysctl.name == 'net.ipv4.ip_unprivileged_port_start') &&
        !has(object.spec.securityContext.seLinuxOptions) && !has(object.spec.securityContext.appArmorProfile) &&
        !has(object.spec.securityContext.windowsOptions) &&
        object.metadata.?annotations.orValue({}).all(name, !name.contains('apparmor')) &&
        variables.all.all(container, has(container.securityContext) &&
          !container.securityContext.?privileged.orValue(false) && !has(container.securityContext.procMount) &&
          !has(container.securityContext.seccompProfile) && !has(container.securityContext.seLinuxOptions) &&
          !has(container.securityContext.appArmorProfile) && !has(container.securityContext.windowsOptions))
    - message: a machine has no capabilities but SETUID, SETGID and KILL, and its init container none but NET_ADMIN
      expression: >-
        variables.all.all(container, 'ALL' in container.?securityContext.?capabilities.?drop.orValue([])) &&
        object.spec.containers.all(container,
          container.securityContext.capabilities.?add.orValue([]).all(name, name in ['SETUID', 'SETGID', 'KILL'])) &&
        object.spec.?initContainers.orValue([]).all(container,
          container.securityContext.capabilities.?add.orValue([]).all(name, name == 'NET_ADMIN'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: twin-machines
spec:
  policyName: twin-machines
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: twin-machines
