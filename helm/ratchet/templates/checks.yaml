{{- /* Refuses what the schema can't express: a missing setting, or one that would have no effect. */}}
{{- with .Values }}
{{- $tls := .temporal.tls }}
{{- if .trial.enabled }}
  {{- if or .temporal.address $tls.enabled .store.url .store.endpoint }}
    {{- fail "trial.enabled brings its own Temporal and store: unset temporal.address, temporal.tls, store.url and store.endpoint" }}
  {{- end }}
{{- else if not (and .temporal.address .store.url) }}
  {{- fail "set temporal.address and store.url, or trial.enabled=true" }}
{{- end }}
{{- if and (not $tls.enabled) (or $tls.serverName $tls.caSecret $tls.clientSecret) }}
  {{- fail "the settings under temporal.tls need temporal.tls.enabled=true" }}
{{- end }}
{{- if and .api.enabled (not .existingSecret) }}
  {{- fail "the API needs existingSecret, with the key RATCHET_TOKENS; or set api.enabled=false" }}
{{- end }}
{{- if and (eq .sandbox.engine "remote") (not .sandbox.remote.host) }}
  {{- fail "sandbox.engine=remote needs sandbox.remote.host" }}
{{- end }}
{{- if and (ne .sandbox.engine "remote") (or .sandbox.remote.host .sandbox.remote.tlsSecret) }}
  {{- fail "the settings under sandbox.remote need sandbox.engine=remote" }}
{{- end }}
{{- if and (eq .sandbox.engine "none") .sandbox.image }}
  {{- fail "sandbox.image needs a sandbox.engine" }}
{{- end }}
{{- if ne (eq .autoscaling.kind "keda") (not (empty .autoscaling.keda.prometheusAddress)) }}
  {{- fail "autoscaling.kind=keda and autoscaling.keda.prometheusAddress need each other" }}
{{- end }}
{{- if and (eq .autoscaling.kind "keda") (not .monitoring.serviceMonitor) }}
  {{- fail "autoscaling.kind=keda reads the labels of monitoring.serviceMonitor=true" }}
{{- end }}
{{- if and (ne .autoscaling.kind "none") (or (lt (int .rollout.replicas) 1) (gt (int .rollout.replicas) (int .autoscaling.maxReplicas))) }}
  {{- fail "with autoscaling, rollout.replicas is the minimum: from 1 to autoscaling.maxReplicas" }}
{{- end }}
{{- if and (not .networkPolicy.enabled) (or .networkPolicy.apiFrom .networkPolicy.egress) }}
  {{- fail "networkPolicy.apiFrom and networkPolicy.egress need networkPolicy.enabled=true" }}
{{- end }}
{{- end }}
