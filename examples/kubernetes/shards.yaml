# One run in three shards. See docs/sharding.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: orderbench
data:
  brokers: kafka:9093
  scenario.yaml: |
    name: staging
    duration: 20s
    workload: {rate: 6000}  # of all shards together
    topic: {partitions: 6}  # of each shard
    app: {members: 2}
    faults:
      - {at: 5s, do: restart-consumer}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: orderbench-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}  # about 16 bytes a record
---
apiVersion: batch/v1
kind: Job
metadata:
  name: orderbench
spec:
  completionMode: Indexed
  completions: 3  # change this, parallelism and --shard together
  parallelism: 3
  backoffLimitPerIndex: 0  # a verdict is never retried, and the other shards go on
  activeDeadlineSeconds: 1800
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60  # to delete its topic
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: orderbench
          image: localhost/orderbench  # push it to your registry, and name that here
          imagePullPolicy: IfNotPresent
          args:
            - run
            - /scenario/scenario.yaml
            - --cluster=external
            - --brokers=$(BROKERS)
            - --config=/secrets/client.properties
            - --shard=$(JOB_COMPLETION_INDEX)/3
            - --out=/results/shard-$(JOB_COMPLETION_INDEX)
            - --metrics=0.0.0.0:9464
          env:
            - name: BROKERS
              valueFrom:
                configMapKeyRef: {name: orderbench, key: brokers}
            - {name: XDG_CACHE_HOME, value: /results/.cache}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: "1", memory: 256Mi}
            limits: {memory: 1Gi}  # a CPU limit would be measured as latency
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scenario, mountPath: /scenario, readOnly: true}
            - {name: secrets, mountPath: /secrets, readOnly: true}
            - {name: results, mountPath: /results}
      volumes:
        - {name: scenario, configMap: {name: orderbench}}
        - {name: secrets, secret: {secretName: orderbench-client}}
        - {name: results, persistentVolumeClaim: {claimName: orderbench-results}}
