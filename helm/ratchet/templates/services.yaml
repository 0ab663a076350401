{{- range $component := splitList " " (include "ratchet.components" .) }}
---
apiVersion: v1
kind: Service
metadata: {{- include "ratchet.metadata" (list $ $component) | nindent 2 }}
spec:
  selector: {{- include "ratchet.componentSelector" (list $ $component) | nindent 4 }}
  {{- if eq $component "api" }}
  type: {{ $.Values.api.service.type }}
  ports:
    - { name: http, port: {{ int $.Values.api.service.port }}, targetPort: http }
  {{- else }}
  # Workers take no requests: this only lists them for Prometheus.
  clusterIP: None
  ports:
    - { name: http, port: 8080 }
    - { name: sdk-metrics, port: 9464 }
  {{- end }}
{{- end }}
