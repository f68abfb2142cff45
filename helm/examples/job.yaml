# A job that starts only where it will run, with its node's settings. Replace belfry-image and your-job-image.
apiVersion: v1
kind: Pod
metadata:
  name: ucx-job
spec:
  restartPolicy: Never
  # The node has passed with the settings that it publishes, which are those that this pod mounts.
  nodeSelector:
    belfry.dev/verdict: passed
  initContainers:
    - name: copy-try
      image: belfry-image
      command: [cp, /opt/belfry/libexec/belfry-try, /belfry]
      volumeMounts:
        - {name: try, mountPath: /belfry}
    # A real UCX job, with the image, limits and devices of the container below.
    - name: try
      image: &image your-job-image
      command: [/belfry/belfry-try]
      env: &env
        - {name: UCX_CONFIG_DIR, value: /var/lib/belfry-ucx}
        # UCX reads that variable, and then every rank warns that it is unused.
        - {name: UCX_WARN_UNUSED_ENV_VARS, value: "n"}
      securityContext: &securityContext
        capabilities:
          add: [IPC_LOCK]
      resources: &resources
        limits:
          rdma/hca_shared_devices_a: 1
      volumeMounts: &volumeMounts
        # The directory, not the file: Belfry replaces the file by rename, which a file's mount never sees.
        - {name: belfry, mountPath: /var/lib/belfry-ucx, readOnly: true}
        - {name: try, mountPath: /belfry, readOnly: true}
        - {name: shm, mountPath: /dev/shm}
  containers:
    - name: job
      image: *image
      command: [sh, -c, "ucx_info -c | grep MMIO_MODE"]
      env: *env
      securityContext: *securityContext
      resources: *resources
      volumeMounts: *volumeMounts
  volumes:
    - name: belfry
      hostPath: {path: /var/lib/belfry-ucx, type: Directory}
    - name: try
      emptyDir: {}
    # A container's own 64 MiB is too little for a rank on each core.
    - name: shm
      emptyDir: {medium: Memory}
