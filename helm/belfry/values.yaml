# False renders nothing. In a parent chart, also give the dependency `condition: belfry.enabled`.
enabled: true

image:
  # `make image` builds it. Push it to a registry that your nodes can reach.
  repository: belfry
  # Empty for the chart's appVersion.
  tag: ""
  # sha256:..., which pins the image whatever its tag.
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The image that your jobs run in, with its tag or digest. The agent then runs in it, so that the probes use its libmlx5
# and the trial job its UCX. It needs glibc 2.28 or later. Empty for Belfry's own image, which has Debian's UCX 1.13.
jobImage: ""

# Runs the agent on the software NIC, for a cluster with no cards.
simulate: false
# connectx7, no-blueflame, bluefield3 or ls64. The image has no emulator, so ls64 needs arm64 nodes.
simulateProfile: connectx7

# The nodes that run Belfry. Policies select among these alone.
nodeSelector: {}
# Required node affinity narrows them further.
affinity: {}
# A selected node with no pod is put off in every rollout.
tolerations:
  - operator: Exists
priorityClassName: ""
# RoCE needs the card's network interface in the pod: set this, or attach one through podAnnotations.
hostNetwork: false
podAnnotations: {}
# On the nodes' pods and the controller's.
podLabels: {}
# For the nodes' pods. Where SELinux enforces, they need a type that may write the host paths, such as {type: spc_t}.
seLinuxOptions: {}
updateStrategy:
  type: RollingUpdate
  rollingUpdate:
    maxUnavailable: 10%

# With simulate, each gains the suffix -simulated, so that no real job reads a simulated proof.
hostPaths:
  state: /var/lib/belfry
  publish: /var/lib/belfry-ucx

service:
  # Further properties, such as belfry.thread-mode: single.
  properties: {}
  # The UCX of the trial job. agent is the one that the agent's container loads by itself. Or give the path, in that
  # container, of a libucp, its prefix or its ucx_info. With none, no node ever passes.
  ucxInfo: agent
  resources:
    requests: {cpu: 50m, memory: 320Mi}
    limits: {memory: 640Mi}

agent:
  # As your RDMA device plugin names it. NVIDIA's Network Operator documents rdma/rdma_shared_device_a.
  rdmaResource: rdma/hca_shared_devices_a
  # Several, such as one for each rail. If there are any, they take the place of rdmaResource.
  rdmaResources: []
  # IPC_LOCK works only for root. Set false where the container runtime lifts the memlock limit itself.
  runAsRoot: true
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    # The trial job registers about 400 MiB for each card.
    limits: {memory: 4Gi}

api:
  # Loopback serves kubectl exec and port-forward. 0.0.0.0 serves the pod's network too.
  address: 127.0.0.1
  port: 9476
  # A kubernetes.io/tls Secret. Empty for plain HTTP.
  tlsSecret: ""

# Health and the scrape, on nodes and controllers alike.
metrics:
  port: 9477

tokens:
  # A Secret with admin.token and reader.token. Empty to have the chart make one, which upgrades keep.
  existingSecret: ""

controller:
  replicas: 2
  # How long a dead leader's successor waits. Controllers and nodes renew each watch within twice this.
  leaseSeconds: 15
  nodeSelector: {}
  affinity: {}
  tolerations: []
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 640Mi}

# Namespaces, which must exist, in which the controller keeps ConfigMaps of each policy's settings.
publishTo: []

# A failed verdict becomes a Node condition and a NoSchedule taint, until it ends.
taintFailedNodes:
  enabled: false
  # A number, or a percentage of the nodes that run Belfry. Further failed nodes get the condition alone.
  maxNodes: 5%

# Keeps each node to its own NodeTransport, and the controller to Belfry's own labels, taint, condition and ConfigMaps.
admissionPolicies:
  enabled: true

networkPolicy:
  enabled: true
  # Peers that may scrape. Empty for any.
  metricsFrom: []
  # Peers that may call the API. Empty for none.
  apiFrom: []
  # Egress rules, which must let the pods reach the API server. Empty to leave egress open.
  egress: []

# The next three need the Prometheus Operator's CRDs. Choose one monitor: a PodMonitor suits a large fleet.
podMonitor:
  enabled: false
  interval: 30s
  # scrapeTimeout is Prometheus's own unless given, and must not exceed the interval.
  additionalLabels: {}
  relabelings: []
  metricRelabelings: []

serviceMonitor:
  enabled: false
  interval: 30s
  additionalLabels: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  additionalLabels: {}

# A ConfigMap for Grafana's dashboard sidecar. The fleet dashboard reads the recording rules of prometheusRule.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
