{{- if not .Values.serviceAccount.name }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "ratchet.name" . }}
  labels: {{- include "ratchet.labels" . | nindent 4 }}
{{- end }}
