# A Flink session cluster whose TaskManagers each have unabbr's worker pool beside them.
# Replace UNABBR_IMAGE with the image built from infra/Dockerfile.
apiVersion: v1
kind: ConfigMap
metadata:
  name: flink
data:
  FLINK_PROPERTIES: |
    jobmanager.rpc.address: flink-jobmanager
    jobmanager.memory.process.size: 1600m
    blob.server.port: 6124
    restart-strategy.type: fixed-delay
    restart-strategy.fixed-delay.attempts: 5
    restart-strategy.fixed-delay.delay: 10 s
    taskmanager.memory.process.size: 1728m
    taskmanager.numberOfTaskSlots: 4
---
# The identity that reads the notes and writes the output: bind it to the buckets.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: unabbr
automountServiceAccountToken: false
---
apiVersion: v1
kind: Service
metadata:
  name: flink-jobmanager
spec:
  selector: {app: unabbr, component: jobmanager}
  ports:
    - {name: rpc, port: 6123}
    - {name: blob, port: 6124}
    - {name: rest, port: 8081}
---
# Flink runs whatever it is sent, so only our own pods may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: unabbr
spec:
  podSelector:
    matchLabels: {app: unabbr}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: unabbr}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flink-jobmanager
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: unabbr, component: jobmanager}
  template:
    metadata:
      labels: {app: unabbr, component: jobmanager}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 9999, runAsGroup: 9999}
      containers:
        - name: jobmanager
          image: flink:2.1.3-java21
          args: [jobmanager]
          envFrom:
            - configMapRef: {name: flink}
          readinessProbe:
            httpGet: {path: /overview, port: 8081}
          resources:
            requests: {cpu: 500m, memory: 1600Mi}
            limits: {memory: 1600Mi}
          securityContext: {allowPrivilegeEscalation: false}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flink-taskmanager
spec:
  replicas: 2
  selector:
    matchLabels: {app: unabbr, component: taskmanager}
  template:
    metadata:
      labels: {app: unabbr, component: taskmanager}
    spec:
      serviceAccountName: unabbr
      securityContext: {runAsNonRoot: true, runAsUser: 9999, runAsGroup: 9999}
      containers:
        - name: taskmanager
          image: flink:2.1.3-java21
          args: [taskmanager]
          envFrom:
            - configMapRef: {name: flink}
          resources:
            requests: {cpu: 250m, memory: 1728Mi}
            limits: {memory: 1728Mi}
          securityContext: {allowPrivilegeEscalation: false}
        # All the work happens here: a core and 1 GB for each task slot.
        - name: workers
          image: UNABBR_IMAGE
          command: [python, -m, runners.worker_pool, --port, "50000"]
          env:
            - {name: HOME, value: /tmp}
            - {name: USER, value: unabbr}
          resources:
            requests: {cpu: "4", memory: 5Gi}
            limits: {memory: 5Gi}
          securityContext: {allowPrivilegeEscalation: false}
