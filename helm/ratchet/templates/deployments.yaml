{{- range $component := splitList " " (include "ratchet.components" .) }}
{{- $own := index $.Values $component }}
{{- $id := list $ $component }}
{{- $isApi := eq $component "api" }}
{{- $isRollout := eq $component "rollout" }}
{{- $engine := ternary $.Values.sandbox.engine "none" $isRollout }}
{{- $tls := $.Values.temporal.tls }}
{{- $scales := and (eq $component "control") (eq $.Values.autoscaling.kind "queue") }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "ratchet.metadata" $id | nindent 2 }}
spec:
  {{- if not (and $isRollout (ne $.Values.autoscaling.kind "none")) }}
  replicas: {{ int $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 25% }
  selector:
    matchLabels: {{- include "ratchet.componentSelector" $id | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ratchet.componentSelector" $id | nindent 8 }}
      {{- with $own.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "ratchet.podDefaults" $ | nindent 6 }}
      serviceAccountName: {{ $.Values.serviceAccount.name | default (include "ratchet.name" $) | quote }}
      {{- if not $isApi }}
      # The margin is for handing rollouts over.
      terminationGracePeriodSeconds: {{ add $own.graceSeconds 20 }}
      {{- end }}
      {{- if or $.Values.keysSecret (eq $engine "socket") }}
      securityContext:
        {{- if $.Values.keysSecret }}
        # A keyring that all may read is refused, so it is read through the group.
        fsGroup: 10001
        {{- end }}
        {{- if eq $engine "socket" }}
        supplementalGroups: [{{ int $.Values.sandbox.socket.group }}]
        {{- end }}
      {{- end }}
      {{- if eq $engine "sidecar" }}
      initContainers: {{- include "ratchet.sidecar" $ | nindent 8 }}
      {{- end }}
      containers:
        - name: {{ $component }}
          image: "{{ $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            {{- if $isApi }}
            - serve
            - --host=0.0.0.0
            {{- else }}
            - worker
            - --role={{ $component }}
            - --grace-seconds={{ int $own.graceSeconds }}
            - --temporal-metrics-port=9464
            {{- end }}
            {{- if $isRollout }}
            - --slots={{ int $own.slots }}
            {{- end }}
            - --port=8080
          env:
            {{- include "ratchet.connectionEnv" $ | trim | nindent 12 }}
            {{- if $.Values.keysSecret }}
            - { name: RATCHET_KEYS, value: /etc/ratchet/keys }
            {{- end }}
            {{- if $scales }}
            {{- $scaling := dict "deployment" (printf "%s-rollout" (include "ratchet.name" $)) "slots" (int $.Values.rollout.slots) "least" (int $.Values.rollout.replicas) "most" (int $.Values.autoscaling.maxReplicas) "scaleDownSeconds" (int $.Values.autoscaling.scaleDownSeconds) }}
            - { name: RATCHET_AUTOSCALING, value: {{ toJson $scaling | quote }} }
            {{- end }}
            {{- with include (printf "ratchet.%sEnv" $component) $ | trim }}
            {{- . | nindent 12 }}
            {{- end }}
            {{- with concat $.Values.env $own.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- if not $isApi }}
            - { name: sdk-metrics, containerPort: 9464 }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          # Patient, because a restart costs every call in flight.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if $isApi }}
          # The Service goes on sending requests for a moment after the pod is told to stop.
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] }
          {{- end }}
          securityContext: {{- include "ratchet.containerSecurity" $ | nindent 12 }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            {{- if $scales }}
            - { name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true }
            {{- end }}
            {{- if $.Values.keysSecret }}
            - { name: keys, mountPath: /etc/ratchet/keys, readOnly: true }
            {{- end }}
            {{- if $tls.caSecret }}
            - { name: temporal-ca, mountPath: /etc/ratchet/temporal-ca, readOnly: true }
            {{- end }}
            {{- if $tls.clientSecret }}
            - { name: temporal-client, mountPath: /etc/ratchet/temporal-client, readOnly: true }
            {{- end }}
            {{- if $isRollout }}
            {{- include "ratchet.sandboxMounts" $ | trim | nindent 12 }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if $scales }}
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token }
              - configMap: { name: kube-root-ca.crt, items: [{ key: ca.crt, path: ca.crt }] }
              - downwardAPI: { items: [{ path: namespace, fieldRef: { fieldPath: metadata.namespace } }] }
        {{- end }}
        {{- with $.Values.keysSecret }}
        - name: keys
          secret: { secretName: {{ quote . }}, defaultMode: 288 } # 0440
        {{- end }}
        {{- with $tls.caSecret }}
        - name: temporal-ca
          secret: { secretName: {{ quote . }}, items: [{ key: ca.crt, path: ca.crt }] }
        {{- end }}
        {{- with $tls.clientSecret }}
        - name: temporal-client
          secret: { secretName: {{ quote . }} }
        {{- end }}
        {{- if $isRollout }}
        {{- include "ratchet.sandboxVolumes" $ | trim | nindent 8 }}
        {{- end }}
      {{- range $key, $value := pick $own "nodeSelector" "tolerations" "affinity" }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
{{- end }}
