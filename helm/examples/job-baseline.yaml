# A job that the baseline Pod Security level admits. Its namespace must be in the chart's publishTo. Replace belfry-image,
# your-job-image and both DIGESTs. Baseline forbids IPC_LOCK, so the container runtime must lift the memlock limit.
apiVersion: v1
kind: Pod
metadata:
  name: ucx-job
spec:
  restartPolicy: Never
  # The node has passed with the very settings of the ConfigMap below.
  nodeSelector:
    belfry.dev/verdict: passed
    belfry.dev/settings-digest: "DIGEST"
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
      # Or, in place of env and the volume, give the ConfigMap to envFrom.
      env: &env
        - {name: UCX_CONFIG_DIR, value: /etc/belfry-ucx}
      resources: &resources
        limits:
          rdma/hca_shared_devices_a: 1
      volumeMounts: &volumeMounts
        - {name: belfry, mountPath: /etc/belfry-ucx, readOnly: true}
        - {name: try, mountPath: /belfry, readOnly: true}
        - {name: shm, mountPath: /dev/shm}
  containers:
    - name: job
      image: *image
      command: [sh, -c, "ucx_info -c | grep MMIO_MODE"]
      env: *env
      resources: *resources
      volumeMounts: *volumeMounts
  volumes:
    - name: belfry
      configMap:
        name: belfry-settings-DIGEST
        items: [{key: ucx.conf, path: ucx.conf}]
    - name: try
      emptyDir: {}
    # A container's own 64 MiB is too little for a rank on each core.
    - name: shm
      emptyDir: {medium: Memory}
