{{- if .Values.admissionPolicies.enabled }}
{{- $name := include "belfry.name" . }}
# RBAC cannot say "its own object" or "these labels", so these narrow what it grants.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-node
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [belfry.dev], apiVersions: ["*"], operations: [UPDATE], resources: [nodetransports/status]}
  matchConditions:
    - name: from-a-node
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}-node'
  validations:
    - expression: request.userInfo.extra[?'authentication.kubernetes.io/node-name'].orValue([]) == [request.name]
      message: a node may report only on itself
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-controller
  labels:
    {{- include "belfry.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    - name: from-the-controller
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}-controller'
  variables:
    - {name: now, expression: "object.metadata.?labels.orValue({})"}
    - {name: was, expression: "oldObject.metadata.?labels.orValue({})"}
  validations:
    - expression: >-
        object.?spec == oldObject.?spec &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        [variables.now, variables.was].all(labels, labels.all(key,
          key.matches('^(simulated[.])?belfry[.]dev/') || variables.now[?key] == variables.was[?key]))
      message: the controller may change only Belfry's own labels
{{- range list "-node" "-controller" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}{{ . }}
  labels:
    {{- include "belfry.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}{{ . }}
  validationActions: [Deny]
{{- end }}
{{- end }}
