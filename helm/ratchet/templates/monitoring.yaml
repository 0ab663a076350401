{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "ratchet.labels" . | fromYaml) $monitoring.labels }}
{{- if $monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "ratchet.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  # The alerts look for job="ratchet".
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "ratchet.selector" . | nindent 6 }}
  endpoints:
    - { port: http, interval: {{ $monitoring.interval }} }
    - { port: sdk-metrics, interval: {{ $monitoring.interval }} }
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "ratchet.name" . }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "ratchet.name" . }}-dashboard
  labels: {{- merge (dict "grafana_dashboard" "1") $labels | toYaml | nindent 4 }}
data:
  ratchet.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
