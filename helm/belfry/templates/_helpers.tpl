{{/* Values that an upgrade with --reuse-values can leave out are read with a default. */}}
{{- define "belfry.enabled" -}}
{{ if ne (toString .Values.enabled) "false" }}true{{ end }}
{{- end }}

{{- define "belfry.taints" -}}
{{ if (.Values.taintFailedNodes).enabled }}true{{ end }}
{{- end }}

{{/* As JSON. */}}
{{- define "belfry.rdmaResources" -}}
{{ .Values.agent.rdmaResources | default (list .Values.agent.rdmaResource) | toJson }}
{{- end }}

{{- define "belfry.name" -}}
{{ ternary .Release.Name (printf "%s-belfry" .Release.Name) (contains "belfry" .Release.Name) | trunc 48 | trimSuffix "-" }}
{{- end }}

{{- define "belfry.selector" -}}
app.kubernetes.io/name: belfry
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "belfry.labels" -}}
{{ include "belfry.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* Takes the root and the component. The chart's own labels win, since selectors depend on them. */}}
{{- define "belfry.podLabels" -}}
{{- $root := first . -}}
{{ merge (dict "app.kubernetes.io/component" (last .)) (include "belfry.labels" $root | fromYaml) ($root.Values.podLabels | default dict) | toYaml }}
{{- end }}

{{/* Takes the root and a list of tolerations. A tainted node needs its pod, whose verdict clears the taint. */}}
{{- define "belfry.tolerations" -}}
{{- $all := last . | default list }}
{{- if include "belfry.taints" (first .) }}
{{- $key := ternary "simulated.belfry.dev/verdict" "belfry.dev/verdict" (eq (first .).Values.simulate true) }}
{{- $all = append $all (dict "key" $key "operator" "Exists" "effect" "NoSchedule") }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{/* The metadata of a namespaced object. Takes the root and the name's suffix. */}}
{{- define "belfry.metadata" -}}
{{- $root := first . -}}
name: {{ include "belfry.name" $root }}{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "belfry.labels" $root | nindent 2 }}
{{- end }}

{{- define "belfry.tokenSecret" -}}
{{ .Values.tokens.existingSecret | default (printf "%s-tokens" (include "belfry.name" .)) }}
{{- end }}

{{/* Takes the root and a key of hostPaths. */}}
{{- define "belfry.hostPath" -}}
{{- $values := (first .).Values -}}
{{ get $values.hostPaths (last .) }}{{ if $values.simulate }}-simulated{{ end }}
{{- end }}

{{- define "belfry.image" -}}
{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) -}}
image: {{ list $image .Values.image.digest | compact | join "@" | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* What both kinds of pod have in common. Takes the root and the SELinux options. */}}
{{- define "belfry.pod" -}}
{{- $values := (first .).Values -}}
# Mounted by hand, in the one container that needs it.
automountServiceAccountToken: false
# For a Service called belfry-something, these would look like Belfry's own properties.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 9476
  runAsGroup: 9476
  fsGroup: 9476
  seccompProfile: {type: RuntimeDefault}
  {{- with last . }}
  seLinuxOptions: {{ toJson . }}
  {{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with $values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* A container's security context. Takes its one capability, which needs root, or "" for none. */}}
{{- define "belfry.confined" -}}
securityContext:
  privileged: false
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
  {{- if . }}
    add: [{{ . }}]
  runAsNonRoot: false
  runAsUser: 0
  {{- end }}
{{- end }}

{{/*
Liveness asks only whether the process serves: no restart mends a NIC, an agent or the API server.
A node's readiness also fails while it cannot withdraw a pass, so that probe's period bounds how long the pass stays.
*/}}
{{- define "belfry.probes" -}}
startupProbe:
  httpGet: {path: /actuator/health/liveness, port: metrics}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: {path: /actuator/health/liveness, port: metrics}
  periodSeconds: 30
  timeoutSeconds: 10
  failureThreshold: 5
readinessProbe:
  httpGet: {path: /actuator/health/readiness, port: metrics}
  periodSeconds: 10
  timeoutSeconds: 10
{{- end }}

{{- define "belfry.javaEnv" -}}
- name: POD_IP
  valueFrom: {fieldRef: {fieldPath: status.podIP}}
# The controller takes the nodes to have the same as itself.
- name: BELFRY_FLEET_WATCH_TIMEOUT
  value: {{ min 300 (mul 2 .Values.controller.leaseSeconds) }}s
# For belfry fleet status.
- name: BELFRY_FLEET_SERVICE_ACCOUNT_DIR
  value: /var/run/secrets/kubernetes.io/serviceaccount
- name: BELFRY_JAVA_OPTS
  value: -XX:+ExitOnOutOfMemoryError
{{- end }}

{{- define "belfry.javaVolumes" -}}
- name: tmp
  emptyDir: {sizeLimit: 128Mi}
- name: service-account
  projected:
    defaultMode: 0440
    sources:
      - serviceAccountToken: {path: token}
      - configMap:
          name: kube-root-ca.crt
          items: [{key: ca.crt, path: ca.crt}]
{{- end }}

{{- define "belfry.javaMounts" -}}
- {name: tmp, mountPath: /tmp}
- {name: service-account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
{{- end }}

{{/* A monitor's one endpoint. The dashboards know a node by its instance label. */}}
{{- define "belfry.scrape" -}}
- port: metrics
  path: /actuator/prometheus
  interval: {{ .interval }}
  {{- with .scrapeTimeout }}
  scrapeTimeout: {{ . }}
  {{- end }}
  {{- with .metricRelabelings }}
  metricRelabelings: {{ toJson . }}
  {{- end }}
  relabelings:
    - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component, __meta_kubernetes_pod_node_name]
      regex: node;(.+)
      targetLabel: instance
    - {targetLabel: job, replacement: belfry}
    - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
      regex: controller
      targetLabel: job
      replacement: belfry-controller
    {{- range .relabelings }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
