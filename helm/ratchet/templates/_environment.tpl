{{/* A map as a container's env, without its empty values. */}}
{{- define "ratchet.plainEnv" -}}
{{- range $name, $value := . }}
{{- if $value }}
- name: {{ $name }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes (list SECRET KEYS OPTIONAL). */}}
{{- define "ratchet.secretEnv" -}}
{{- if first . }}
{{- range index . 1 }}
- name: {{ . }}
  valueFrom:
    secretKeyRef: { name: {{ first $ | quote }}, key: {{ . }}, optional: {{ last $ }} }
{{- end }}
{{- end }}
{{- end }}

{{/* How every process reaches Temporal and the store. */}}
{{- define "ratchet.connectionEnv" -}}
{{- $name := include "ratchet.name" . }}
{{- $temporal := .Values.temporal }}
{{- $storeKeys := list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY" }}
{{- if .Values.trial.enabled }}
{{- include "ratchet.plainEnv" (dict
  "TEMPORAL_ADDRESS" (printf "%s-temporal:7233" $name)
  "RATCHET_STORE" "s3://ratchet/trial"
  "AWS_ENDPOINT_URL" (printf "http://%s-store:9000" $name)) }}
{{- include "ratchet.secretEnv" (list (printf "%s-store" $name) $storeKeys false) }}
{{- else }}
{{- include "ratchet.plainEnv" (dict
  "TEMPORAL_ADDRESS" $temporal.address
  "TEMPORAL_TLS" $temporal.tls.enabled
  "TEMPORAL_TLS_SERVER_NAME" $temporal.tls.serverName
  "TEMPORAL_TLS_SERVER_CA_CERT_PATH" (and $temporal.tls.caSecret "/etc/ratchet/temporal-ca/ca.crt")
  "TEMPORAL_TLS_CLIENT_CERT_PATH" (and $temporal.tls.clientSecret "/etc/ratchet/temporal-client/tls.crt")
  "TEMPORAL_TLS_CLIENT_KEY_PATH" (and $temporal.tls.clientSecret "/etc/ratchet/temporal-client/tls.key")
  "RATCHET_STORE" .Values.store.url
  "AWS_ENDPOINT_URL" .Values.store.endpoint) }}
{{- include "ratchet.secretEnv" (list .Values.existingSecret (append $storeKeys "TEMPORAL_API_KEY") true) }}
{{- end }}
{{- include "ratchet.plainEnv" (dict "TEMPORAL_NAMESPACE" $temporal.namespace "AWS_REGION" .Values.store.region) }}
{{- end }}

{{- define "ratchet.allowEnv" -}}
{{- include "ratchet.plainEnv" (dict
  "RATCHET_ALLOW_HTTP" (join "," .Values.allow.http)
  "RATCHET_ALLOW_MODULES" (join "," .Values.allow.modules)) }}
{{- end }}

{{- define "ratchet.controlEnv" -}}
{{- include "ratchet.allowEnv" . }}
{{- end }}

{{- define "ratchet.rolloutEnv" -}}
{{- $limits := list }}
{{- range $provider, $rate := .Values.rollout.rateLimits }}
{{- $limits = append $limits (printf "%s=%d" $provider (int $rate)) }}
{{- end }}
{{- include "ratchet.allowEnv" . }}
{{- include "ratchet.plainEnv" (dict "RATCHET_RATE_LIMITS" (join "," $limits)) }}
{{- include "ratchet.secretEnv" (list .Values.existingSecret .Values.rollout.secretKeys true) }}
{{- include "ratchet.sandboxEnv" . }}
{{- end }}

{{- define "ratchet.apiEnv" -}}
{{- include "ratchet.secretEnv" (list .Values.existingSecret (list "RATCHET_TOKENS") false) }}
{{- end }}
