apiVersion: apps/v1
kind: Deployment
metadata:
  name: twin
  namespace: twin
spec:
  # Runs and kept machines belong to one process.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: twin
  template:
    metadata:
      labels:
        app.kubernetes.io/name: twin
    spec:
      serviceAccountName: twin
      enableServiceLinks: false
      # The pod's first process then collects the keepers of machines that have stopped.
      shareProcessNamespace: true
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: twin
          # Built from the Dockerfile beside this file. Set its name in kustomization.yaml.
          image: localhost/twin-server
          imagePullPolicy: IfNotPresent
          command: [node, /app/dist/twin.js, mcp, --http]
          args:
            - --host=0.0.0.0
            - --server-name=twin.twin
            - --server-name=twin.twin.svc
            - --server-name=twin.twin.svc.cluster.local
            - --max-runs=20
          env:
            - name: TWIN_BACKEND
              value: kubernetes
            - name: TWIN_NAMESPACE
              value: twin-machines
            - name: TWIN_HOME
              value: /data
            - name: HOME
              value: /tmp
            - name: TWIN_MCP_TOKEN
              valueFrom:
                secretKeyRef:
                  name: twin
                  key: token
          ports:
            - name: mcp
              containerPort: 8946
          readinessProbe:
            tcpSocket:
              port: mcp
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
            limits:
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        # Layers and run records. Use a PersistentVolumeClaim to keep them when the pod is replaced.
        - name: data
          emptyDir: {}
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: twin
  namespace: twin
spec:
  selector:
    app.kubernetes.io/name: twin
  ports:
    - name: mcp
      port: 8946
      targetPort: mcp
