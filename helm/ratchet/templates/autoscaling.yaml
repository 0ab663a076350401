{{- define "ratchet.scalingBehavior" -}}
# A run takes a while to fill new slots, and every pod that stops hands rollouts over. So shrink late and slowly.
scaleDown:
  stabilizationWindowSeconds: {{ int .Values.autoscaling.scaleDownSeconds }}
  policies: [{ type: Pods, value: 1, periodSeconds: 60 }]
{{- end }}

{{- $scaling := .Values.autoscaling }}
{{- $target := printf "%s-rollout" (include "ratchet.name" .) }}
{{- $busyHundredths := mul .Values.rollout.slots $scaling.targetBusyPercent }}
{{- if eq $scaling.kind "hpa" }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "ratchet.metadata" (list . "rollout") | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ $target }} }
  minReplicas: {{ int .Values.rollout.replicas }}
  maxReplicas: {{ int $scaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: { name: ratchet_slots_busy }
        target: { type: AverageValue, averageValue: {{ mul $busyHundredths 10 }}m }
  behavior: {{- include "ratchet.scalingBehavior" . | nindent 4 }}
{{- else if eq $scaling.kind "queue" }}
# Control workers do the scaling. Only their pods are given the account's token.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "ratchet.metadata" (list . "control") | nindent 2 }}
rules:
  - apiGroups: [apps]
    resources: [deployments/scale]
    resourceNames: [{{ $target }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "ratchet.metadata" (list . "control") | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "ratchet.name" . }}-control }
subjects:
  - kind: ServiceAccount
    name: {{ .Values.serviceAccount.name | default (include "ratchet.name" .) | quote }}
    namespace: {{ .Release.Namespace }}
{{- else if eq $scaling.kind "keda" }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "ratchet.metadata" (list . "rollout") | nindent 2 }}
spec:
  scaleTargetRef: { name: {{ $target }} }
  minReplicaCount: {{ int .Values.rollout.replicas }}
  maxReplicaCount: {{ int $scaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: {{- include "ratchet.scalingBehavior" . | nindent 8 }}
  # Not Temporal's backlog: a run sizes itself to the slots that exist, so a full fleet has none.
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: {{ $scaling.keda.prometheusAddress | quote }}
        query: sum(ratchet_slots_busy{namespace="{{ .Release.Namespace }}",service="{{ $target }}"})
        threshold: {{ divf $busyHundredths 100 | quote }}
        # No data is an error, which holds the size. As zero it would shrink a busy fleet.
        ignoreNullValues: "false"
{{- end }}
