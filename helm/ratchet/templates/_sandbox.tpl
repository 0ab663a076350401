{{/* What a rollout pod needs to reach its container engine. */}}

{{- define "ratchet.sandboxEnv" -}}
{{- $sandbox := .Values.sandbox }}
{{- if ne $sandbox.engine "none" }}
{{- include "ratchet.plainEnv" (dict
  "RATCHET_SANDBOX" "docker"
  "RATCHET_SANDBOX_IMAGE" $sandbox.image
  "RATCHET_SANDBOX_SLOTS" (int .Values.rollout.slots)
  "DOCKER_HOST" ($sandbox.remote.host | default "unix:///run/engine/docker.sock")
  "DOCKER_TLS_VERIFY" (and $sandbox.remote.tlsSecret "1")
  "DOCKER_CERT_PATH" (and $sandbox.remote.tlsSecret "/etc/ratchet/engine")) }}
{{- end }}
{{- end }}

{{- define "ratchet.sandboxMounts" -}}
{{- if eq .Values.sandbox.engine "sidecar" }}
- { name: engine, mountPath: /run/engine }
{{- else if eq .Values.sandbox.engine "socket" }}
- { name: engine, mountPath: /run/engine/docker.sock }
{{- else if .Values.sandbox.remote.tlsSecret }}
- { name: engine, mountPath: /etc/ratchet/engine, readOnly: true }
{{- end }}
{{- end }}

{{- define "ratchet.sandboxVolumes" -}}
{{- if eq .Values.sandbox.engine "sidecar" }}
- { name: engine, emptyDir: {} }
- { name: engine-data, emptyDir: {} }
{{- else if eq .Values.sandbox.engine "socket" }}
- name: engine
  hostPath: { path: {{ .Values.sandbox.socket.path | quote }}, type: Socket }
{{- else if .Values.sandbox.remote.tlsSecret }}
- name: engine
  secret:
    secretName: {{ .Values.sandbox.remote.tlsSecret | quote }}
    items:
      - { key: ca.crt, path: ca.pem }
      - { key: tls.crt, path: cert.pem }
      - { key: tls.key, path: key.pem }
{{- end }}
{{- end }}

{{/* A native sidecar starts before the worker and stops after it, so turns in flight can finish. */}}
{{- define "ratchet.sidecar" -}}
- name: engine
  image: {{ .Values.sandbox.sidecar.image | quote }}
  imagePullPolicy: IfNotPresent
  restartPolicy: Always
  # Naming dockerd keeps the image's entry point from opening a TCP port too.
  args: [dockerd, "--host=unix:///run/engine/docker.sock", --group=10001]
  securityContext: { privileged: true, runAsUser: 0, runAsGroup: 0, runAsNonRoot: false }
  startupProbe:
    exec:
      command: [docker, "--host=unix:///run/engine/docker.sock", version]
    periodSeconds: 2
    timeoutSeconds: 10
    failureThreshold: 90
  resources: {{- toYaml .Values.sandbox.sidecar.resources | nindent 4 }}
  volumeMounts:
    - { name: engine, mountPath: /run/engine }
    - { name: engine-data, mountPath: /var/lib/docker }
{{- end }}
