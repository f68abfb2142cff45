{{- if include "belfry.enabled" . -}}
{{- $name := include "belfry.name" . }}
{{- range list "-node" "-controller" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "belfry.metadata" (list $ .) | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}{{ . }}
  labels:
    {{- include "belfry.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}{{ . }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}{{ . }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-node
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
rules:
  - {apiGroups: [belfry.dev], resources: [nodetransports], verbs: [list, watch]}
  # For belfry fleet status.
  - {apiGroups: [belfry.dev], resources: [transportpolicies], verbs: [list]}
  - {apiGroups: [belfry.dev], resources: [nodetransports/status], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-controller
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch, patch]}
  - {apiGroups: [belfry.dev], resources: [transportpolicies], verbs: [list, watch]}
  - {apiGroups: [belfry.dev], resources: [nodetransports], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [belfry.dev], resources: [transportpolicies/status, nodetransports/status], verbs: [patch]}
  {{- if include "belfry.taints" . }}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "belfry.metadata" (list . "-workload") | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [{{ $name }}], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "belfry.metadata" (list . "-election") | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [belfry-controller], verbs: [get, patch]}
---
# Kubernetes keeps the events of cluster-scoped objects in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-events
  namespace: default
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create]}
{{- $bound := list (list "election" .Release.Namespace) (list "workload" .Release.Namespace) (list "events" "default") }}
{{- range .Values.publishTo }}
{{- $bound = append $bound (list "publish" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-publish
  namespace: {{ quote . }}
  labels:
    {{- include "belfry.labels" $ | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, patch, delete]}
{{- end }}
{{- range $bound }}
{{- $role := first . }}
{{- $namespace := last . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-{{ $role }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "belfry.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}-controller, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
