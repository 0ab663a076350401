{{- if .Values.disruptionBudget.enabled }}
{{- range $component := splitList " " (include "ratchet.components" .) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "ratchet.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "ratchet.componentSelector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}
