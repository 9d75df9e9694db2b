# Apply this once the shards have ended. Its log is the merged result. See docs/sharding.md.
apiVersion: batch/v1
kind: Job
metadata:
  name: orderbench-merge
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: orderbench
          image: localhost/orderbench
          imagePullPolicy: IfNotPresent
          args: [merge, /results, --format=json]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: results, mountPath: /results, readOnly: true}
      volumes:
        - {name: results, persistentVolumeClaim: {claimName: orderbench-results}}
