# A job that picks up its node's settings. UCX reads them once, when the process starts.
apiVersion: v1
kind: Pod
metadata:
  name: ucx-job
spec:
  restartPolicy: Never
  containers:
    - name: job
      image: your-job-image
      command: [sh, -c, "ucx_info -c | grep MMIO_MODE"]
      env:
        - {name: UCX_CONFIG_DIR, value: /var/lib/belfry-ucx}
        # UCX reads that variable, and then every rank warns that it is unused.
        - {name: UCX_WARN_UNUSED_ENV_VARS, value: "n"}
      securityContext:
        capabilities:
          add: [IPC_LOCK]
      resources:
        limits:
          rdma/hca_shared_devices_a: 1
      volumeMounts:
        # The directory, not the file: Belfry replaces the file by rename, which a file's mount never sees.
        - {name: belfry, mountPath: /var/lib/belfry-ucx, readOnly: true}
  volumes:
    - name: belfry
      hostPath: {path: /var/lib/belfry-ucx, type: Directory}
