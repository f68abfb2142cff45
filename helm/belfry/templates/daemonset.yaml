{{- if include "belfry.enabled" . -}}
{{- if eq (int .Values.api.port) (int .Values.metrics.port) }}
{{- fail "api.port and metrics.port must differ, so that a scrape does not expose the API" }}
{{- end }}
{{- if eq .Values.hostPaths.state .Values.hostPaths.publish }}
{{- fail "hostPaths.state and hostPaths.publish must differ, because jobs mount the second" }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "belfry.metadata" (list . "") | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "belfry.selector" . | nindent 6 }}
      app.kubernetes.io/component: node
  updateStrategy: {{ toJson .Values.updateStrategy }}
  template:
    metadata:
      labels:
        {{- include "belfry.podLabels" (list . "node") | nindent 8 }}
      annotations:
        {{- merge (dict "kubectl.kubernetes.io/default-container" "service") (.Values.podAnnotations | default dict) | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "belfry.name" . }}-node
      {{- include "belfry.pod" (list . .Values.seLinuxOptions) | nindent 6 }}
      hostNetwork: {{ .Values.hostNetwork }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      tolerations: {{ include "belfry.tolerations" (list . .Values.tolerations) }}
      initContainers:
        # The kubelet makes host paths for root, and fsGroup does not apply to them.
        - name: own-host-paths
          {{- include "belfry.image" . | nindent 10 }}
          command: [chown, "9476:9476", /var/lib/belfry, /var/lib/belfry-ucx]
          {{- include "belfry.confined" "CHOWN" | nindent 10 }}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 32Mi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/belfry}
            - {name: publish, mountPath: /var/lib/belfry-ucx}
        {{- if .Values.jobImage }}
        - name: copy-agent
          {{- include "belfry.image" . | nindent 10 }}
          command: [/opt/belfry/libexec/belfry-copy-agent, /opt/belfry-agent]
          {{- include "belfry.confined" "" | nindent 10 }}
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          volumeMounts:
            - {name: agent, mountPath: /opt/belfry-agent}
        {{- end }}
      containers:
        - name: service
          {{- include "belfry.image" . | nindent 10 }}
          command: [belfry, serve]
          args:
            - --state-dir=/var/lib/belfry
            - --port={{ .Values.api.port }}
            - {{ printf "--server.address=%s" .Values.api.address | quote }}
            - --management.server.port={{ .Values.metrics.port }}
            - --management.server.address=$(POD_IP)
            - --belfry.agent.socket=/run/belfry/agent.sock
            - --belfry.publish.file=/var/lib/belfry-ucx/ucx.conf
            - --belfry.publish.reaches-jobs=by-environment
            - --belfry.security.token-dir=/etc/belfry-tokens
            - {{ printf "--belfry.ucx.info=%s" .Values.service.ucxInfo | quote }}
            - --belfry.fleet.node-name=$(NODE_NAME)
            - --belfry.fleet.service-account-dir=/var/run/secrets/kubernetes.io/serviceaccount
            {{- if .Values.simulate }}
            - --simulate={{ .Values.simulateProfile }}
            - --belfry.publish.allow-simulated=true
            {{- end }}
            {{- if .Values.api.tlsSecret }}
            - --server.ssl.bundle=api
            - --spring.ssl.bundle.pem.api.keystore.certificate=/etc/belfry-tls/tls.crt
            - --spring.ssl.bundle.pem.api.keystore.private-key=/etc/belfry-tls/tls.key
            - --spring.ssl.bundle.pem.api.reload-on-update=true
            - --management.server.ssl.enabled=false
            {{- end }}
            {{- range $name, $value := .Values.service.properties }}
            - {{ printf "--%s=%s" $name (ternary $value (toJson $value) (kindIs "string" $value)) | quote }}
            {{- end }}
          env:
            {{- include "belfry.javaEnv" . | nindent 12 }}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            # For kubectl exec.
            - {name: BELFRY_STATE_DIR, value: /var/lib/belfry}
            - {name: BELFRY_TOKEN_FILE, value: /etc/belfry-tokens/admin.token}
            {{- if .Values.api.tlsSecret }}
            - {name: BELFRY_CA_FILE, value: /etc/belfry-tls/tls.crt}
            {{- end }}
          ports:
            - {name: api, containerPort: {{ .Values.api.port }}}
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
          {{- include "belfry.probes" . | nindent 10 }}
          {{- include "belfry.confined" "" | nindent 10 }}
          resources: {{ toJson .Values.service.resources }}
          volumeMounts:
            {{- include "belfry.javaMounts" . | nindent 12 }}
            - {name: socket, mountPath: /run/belfry}
            - {name: state, mountPath: /var/lib/belfry}
            - {name: publish, mountPath: /var/lib/belfry-ucx}
            - {name: tokens, mountPath: /etc/belfry-tokens, readOnly: true}
            {{- if .Values.api.tlsSecret }}
            - {name: tls, mountPath: /etc/belfry-tls, readOnly: true}
            {{- end }}
        - name: agent
          {{- $home := "/opt/belfry" }}
          {{- with .Values.jobImage }}
          {{- $home = "/opt/belfry-agent" }}
          image: {{ quote . }}
          {{- else }}
          {{- include "belfry.image" . | nindent 10 }}
          {{- end }}
          {{- $resources := deepCopy (.Values.agent.resources | default dict) }}
          {{- if .Values.simulate }}
          command:
            - {{ $home }}/libexec/belfry-simulate
            - --profile={{ .Values.simulateProfile }}
            - --loopback-only
            - --
            - {{ $home }}/bin/belfry-agent
            - serve
          {{- else }}
          {{- range include "belfry.rdmaResources" . | fromJsonArray }}
          {{- $resources = merge $resources (dict "limits" (dict . 1)) }}
          {{- end }}
          command: [{{ $home }}/bin/belfry-agent, serve]
          {{- end }}
          args: [--socket, /run/belfry/agent.sock, --socket-mode, "0660"]
          {{- include "belfry.confined" (ternary "IPC_LOCK" "" (and .Values.agent.runAsRoot (not .Values.simulate))) | nindent 10 }}
          resources: {{ toJson $resources }}
          volumeMounts:
            - {name: socket, mountPath: /run/belfry}
            - {name: agent-tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
            {{- if .Values.jobImage }}
            - {name: agent, mountPath: /opt/belfry-agent, readOnly: true}
            {{- end }}
      volumes:
        {{- include "belfry.javaVolumes" . | nindent 8 }}
        - name: agent-tmp
          emptyDir: {sizeLimit: 64Mi}
        - name: shm
          emptyDir: {medium: Memory}
        {{- if .Values.jobImage }}
        - name: agent
          emptyDir: {sizeLimit: 64Mi}
        {{- end }}
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: state
          hostPath: {path: {{ include "belfry.hostPath" (list . "state") }}, type: DirectoryOrCreate}
        - name: publish
          hostPath: {path: {{ include "belfry.hostPath" (list . "publish") }}, type: DirectoryOrCreate}
        - name: tokens
          secret: {secretName: {{ include "belfry.tokenSecret" . | quote }}, defaultMode: 0440}
        {{- with .Values.api.tlsSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}, defaultMode: 0440}
        {{- end }}
{{- end }}
