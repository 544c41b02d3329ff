# Runs `expand` every night on the cluster of cluster.yaml. Replace UNABBR_IMAGE and the buckets.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: unabbr-nightly
spec:
  schedule: "0 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      template:
        metadata:
          labels: {app: unabbr, component: launcher}
        spec:
          restartPolicy: Never
          serviceAccountName: unabbr
          securityContext: {runAsNonRoot: true, runAsUser: 9999, runAsGroup: 9999}
          containers:
            - name: launcher
              image: UNABBR_IMAGE
              command: [unabbr]
              args:
                - expand
                - gs://NOTES_BUCKET/
                - --output=gs://OUTPUT_BUCKET/expanded
                - --runner=flink
                - --flink-master=flink-jobmanager:8081
              env:
                - {name: HOME, value: /tmp}
                - {name: USER, value: unabbr}
              resources:
                requests: {cpu: 500m, memory: 3Gi}
                limits: {memory: 3Gi}
              securityContext: {allowPrivilegeEscalation: false}
