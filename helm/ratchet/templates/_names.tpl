{{- define "ratchet.name" -}}
{{- ternary .Release.Name (printf "%s-ratchet" .Release.Name) (contains "ratchet" .Release.Name) | trunc 42 | trimSuffix "-" -}}
{{- end }}

{{- define "ratchet.selector" -}}
app.kubernetes.io/name: ratchet
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "ratchet.labels" -}}
{{ include "ratchet.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The next two take (list ROOT COMPONENT). */}}
{{- define "ratchet.componentSelector" -}}
{{ include "ratchet.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "ratchet.metadata" -}}
name: {{ include "ratchet.name" (first .) }}-{{ last . }}
labels:
  {{- include "ratchet.labels" (first .) | nindent 2 }}
  app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Ratchet's own deployments, separated by spaces. */}}
{{- define "ratchet.components" -}}
control rollout{{ if .Values.api.enabled }} api{{ end }}
{{- end }}
