{{- if .Values.trial.enabled }}
{{- $secret := printf "%s-store" (include "ratchet.name" .) }}
{{- $stored := dig "data" "AWS_SECRET_ACCESS_KEY" "" (lookup "v1" "Secret" .Release.Namespace $secret) }}
apiVersion: v1
kind: Secret
metadata: {{- include "ratchet.metadata" (list . "store") | nindent 2 }}
data:
  AWS_ACCESS_KEY_ID: {{ b64enc "ratchet" }}
  # An upgrade keeps the password that running pods hold.
  AWS_SECRET_ACCESS_KEY: {{ $stored | default (randAlphaNum 32 | b64enc) }}
{{- range $component, $port := dict "temporal" 7233 "store" 9000 }}
{{- $own := index $.Values.trial $component }}
{{- $id := list $ $component }}
---
apiVersion: v1
kind: Service
metadata: {{- include "ratchet.metadata" $id | nindent 2 }}
spec:
  selector: {{- include "ratchet.componentSelector" $id | nindent 4 }}
  ports:
    - { name: {{ $component }}, port: {{ $port }} }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "ratchet.metadata" $id | nindent 2 }}
spec:
  serviceName: {{ include "ratchet.name" $ }}-{{ $component }}
  selector:
    matchLabels: {{- include "ratchet.componentSelector" $id | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ratchet.componentSelector" $id | nindent 8 }}
    spec:
      {{- include "ratchet.podDefaults" $ | nindent 6 }}
      securityContext: { fsGroup: 10001 }
      containers:
        - name: {{ $component }}
          image: {{ $own.image | quote }}
          imagePullPolicy: IfNotPresent
          {{- if eq $component "temporal" }}
          command: [temporal, server, start-dev]
          args:
            - --ip=0.0.0.0
            - --headless
            - --log-level=error
            - --namespace={{ $.Values.temporal.namespace }}
            - --db-filename=/data/temporal.db
            - --sqlite-pragma=journal_mode=WAL
            - --sqlite-pragma=synchronous=NORMAL
            - --dynamic-config-value=matching.numTaskqueueReadPartitions=1
            - --dynamic-config-value=matching.numTaskqueueWritePartitions=1
          env:
            - { name: HOME, value: /tmp }
            - { name: USER, value: temporal }
          readinessProbe:
            tcpSocket: { port: {{ $port }} }
            periodSeconds: 2
          {{- else }}
          command: [minio, server, /data/store]
          env:
            - { name: HOME, value: /tmp }
            - { name: MINIO_BROWSER, value: "off" }
            - { name: MINIO_UPDATE, value: "off" }
            - name: MINIO_ROOT_USER
              valueFrom:
                secretKeyRef: { name: {{ $secret }}, key: AWS_ACCESS_KEY_ID }
            - name: MINIO_ROOT_PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ $secret }}, key: AWS_SECRET_ACCESS_KEY }
          readinessProbe:
            httpGet: { path: /minio/health/ready, port: {{ $port }} }
            periodSeconds: 2
            timeoutSeconds: 5
          {{- end }}
          ports:
            - { name: {{ $component }}, containerPort: {{ $port }} }
          securityContext: {{- include "ratchet.containerSecurity" $ | nindent 12 }}
          resources: {{- toYaml $own.resources | nindent 12 }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.trial.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ $own.storage }} }
{{- end }}
{{- end }}
