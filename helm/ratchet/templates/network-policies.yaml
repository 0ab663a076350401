{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- range $component := splitList " " (include "ratchet.components" .) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "ratchet.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "ratchet.componentSelector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    {{- if eq $component "api" }}
    - ports: [{ port: 8080 }]
      {{- with $policy.apiFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- /* The API's metrics share its port, so metricsFrom's wide default would undo apiFrom. */}}
    {{- if and $policy.metricsFrom (ne $component "api") }}
    - ports: [{ port: 8080 }, { port: 9464 }]
      from: {{- toYaml $policy.metricsFrom | nindent 8 }}
    {{- end }}
  {{- with $policy.egress }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - to:
        - podSelector:
            matchLabels: {{- include "ratchet.selector" $ | nindent 14 }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- if .Values.trial.enabled }}
{{- range $component, $port := dict "temporal" 7233 "store" 9000 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "ratchet.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "ratchet.componentSelector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ $port }} }]
      from:
        - podSelector:
            matchLabels: {{- include "ratchet.selector" $ | nindent 14 }}
{{- end }}
{{- end }}
{{- end }}
