{{- if include "belfry.enabled" . -}}
{{- $name := printf "%s-clean-up" (include "belfry.name" .) }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
# A taint, and a label or status that says "passed", must not outlive the pods that would take them back. This runs
# after the controller has lost its rights, so it cannot put them on again. Its own rights last only as long as it runs.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "belfry.metadata" (list . "-clean-up") | nindent 2 }}
  annotations: {{ toJson $hook }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
  annotations: {{ toJson $hook }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [belfry.dev], resources: [nodetransports], verbs: [list]}
  - {apiGroups: [belfry.dev], resources: [nodetransports/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
  annotations: {{ toJson $hook }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "belfry.metadata" (list . "-clean-up") | nindent 2 }}
  annotations: {{ merge (dict "helm.sh/hook-weight" "1") $hook | toJson }}
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "belfry.podLabels" (list . "clean-up") | nindent 8 }}
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}
      {{- include "belfry.pod" (list . dict) | nindent 6 }}
      nodeSelector: {{ toJson .Values.controller.nodeSelector }}
      tolerations: {{ include "belfry.tolerations" (list . .Values.controller.tolerations) }}
      containers:
        - name: clean-up
          {{- include "belfry.image" . | nindent 10 }}
          command: [belfry, controller, --clean-up]
          env:
            {{- include "belfry.javaEnv" . | nindent 12 }}
          {{- include "belfry.confined" "" | nindent 10 }}
          resources: {{ toJson .Values.controller.resources }}
          volumeMounts:
            {{- include "belfry.javaMounts" . | nindent 12 }}
      volumes:
        {{- include "belfry.javaVolumes" . | nindent 8 }}
{{- end }}
