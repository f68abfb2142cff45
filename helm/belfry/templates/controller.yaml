{{- if include "belfry.enabled" . -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "belfry.metadata" (list . "-controller") | nindent 2 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
  template:
    metadata:
      labels:
        {{- include "belfry.podLabels" (list . "controller") | nindent 8 }}
    spec:
      serviceAccountName: {{ include "belfry.name" . }}-controller
      {{- include "belfry.pod" (list . dict) | nindent 6 }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      {{- with .Values.controller.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      tolerations: {{ include "belfry.tolerations" (list . .Values.controller.tolerations) }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "belfry.selector" . | nindent 14 }}
              app.kubernetes.io/component: controller
      containers:
        - name: controller
          {{- include "belfry.image" . | nindent 10 }}
          command: [belfry, controller]
          args:
            - --port={{ .Values.metrics.port }}
            - --server.address=$(POD_IP)
            - --belfry.fleet.service-account-dir=/var/run/secrets/kubernetes.io/serviceaccount
            - --belfry.controller.namespace={{ .Release.Namespace }}
            - --belfry.controller.lease-duration={{ .Values.controller.leaseSeconds }}s
            - --belfry.controller.daemon-set={{ include "belfry.name" . }}
            {{- with .Values.publishTo }}
            - --belfry.controller.publish-to={{ join "," . }}
            {{- end }}
            {{- if include "belfry.taints" . }}
            - --belfry.controller.max-tainted={{ dig "maxNodes" "5%" .Values.taintFailedNodes }}
            {{- end }}
          env:
            {{- include "belfry.javaEnv" . | nindent 12 }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
          {{- include "belfry.probes" . | nindent 10 }}
          {{- include "belfry.confined" "" | nindent 10 }}
          resources: {{ toJson .Values.controller.resources }}
          volumeMounts:
            {{- include "belfry.javaMounts" . | nindent 12 }}
      volumes:
        {{- include "belfry.javaVolumes" . | nindent 8 }}
{{- if gt (int .Values.controller.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "belfry.metadata" (list . "-controller") | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
      app.kubernetes.io/component: controller
{{- end }}
{{- end }}
