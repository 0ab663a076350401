# No image is published: build infra/image/Dockerfile and push it where your cluster can pull it.
image:
  repository: ratchet
  tag: '' # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# A Secret that you made. Each pod is given only the keys that it needs:
#   RATCHET_TOKENS                                 the API; required
#   AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY       all
#   TEMPORAL_API_KEY                               all
#   those in rollout.secretKeys                    rollout workers
existingSecret: ''

# A Secret with the keyring receipts.json, and backups.json if you take backups from a pod. Every pod of Ratchet's own
# mounts it as RATCHET_KEYS.
keysSecret: ''

temporal:
  address: '' # HOST:PORT
  namespace: default
  tls:
    enabled: false
    serverName: ''
    caSecret: '' # a Secret with ca.crt
    clientSecret: '' # a Secret with tls.crt and tls.key

store:
  url: '' # s3://BUCKET/PREFIX
  endpoint: '' # default: AWS
  region: ''

# What a submitted config may use.
allow:
  http: [] # origins for hooks and model base URLs
  modules: [] # folders of the image whose modules may run inside a worker

# For every pod of Ratchet's own, in the form of a container's `env`.
env: []

control:
  replicas: 1
  graceSeconds: 25
  env: []
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

rollout:
  replicas: 1 # with autoscaling, the minimum
  slots: 8 # calls in flight in each pod
  # How long calls in flight may take to finish when a pod stops. A longer call is paid for again.
  graceSeconds: 120
  secretKeys:
    - OPENAI_API_KEY
    - ANTHROPIC_API_KEY
    - GEMINI_API_KEY
    - OPENROUTER_API_KEY
    - AZURE_OPENAI_API_KEY
    - AWS_BEARER_TOKEN_BEDROCK
    - GOOGLE_VERTEX_API_KEY
    - OLLAMA_API_KEY
  rateLimits: {} # requests a minute across the fleet, as in {openai: 600}
  env: []
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

api:
  enabled: true
  replicas: 1
  service:
    type: ClusterIP
    port: 8080
  env: []
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

sandbox:
  # none     Commands and evolved code can't run.
  # sidecar  A privileged engine in each rollout pod. Whoever breaks out of a sandbox, or into the worker, is root on the node.
  # socket   The node's own engine. The worker is as good as root on the node, and sandboxes are outside the pod's limits and network policy.
  # remote   An engine elsewhere. The worker is as good as root on that machine, and has no privilege in the cluster.
  engine: none
  image: '' # for runs that name none
  sidecar:
    image: docker:28-dind
    # Sandboxes run inside it, and each may use its run's sandbox.memory (2 GB by default).
    resources:
      requests: { cpu: 500m, memory: 2Gi }
  socket:
    path: /var/run/docker.sock
    group: 0 # the id of the group that owns the socket
  remote:
    host: '' # tcp://HOST:PORT
    tlsSecret: '' # a Secret with ca.crt, tls.crt and tls.key

# Scales rollout workers: `queue` by the slots that runs wait for, and the others by the slots that are busy.
autoscaling:
  kind: none # queue; keda; or hpa, with an adapter that serves ratchet_slots_busy as a pod metric
  maxReplicas: 10
  targetBusyPercent: 75 # for keda and hpa; up to 85, since Kubernetes ignores a miss of 10%
  scaleDownSeconds: 600
  keda:
    prometheusAddress: '' # a Prometheus that scrapes the ServiceMonitor

# A drain takes one pod of each kind at a time.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Peers, in the form of a NetworkPolicy's `from`.
  apiFrom: [] # default: anyone
  metricsFrom: [{ namespaceSelector: {} }] # empty: nobody
  # Rules, in the form of a NetworkPolicy's `egress`. If there are any, only they, DNS and the release's pods can be reached.
  egress: []

# The first two need the Prometheus operator; the third is a ConfigMap for Grafana's sidecar.
monitoring:
  serviceMonitor: false
  rules: false
  dashboard: false
  interval: 30s
  labels: {} # whatever your Prometheus selects by

serviceAccount:
  name: '' # one of your own; by default the chart makes one

# A single-node Temporal with no authentication, and a single-node MinIO. Not for production.
trial:
  enabled: false
  storageClass: ''
  temporal:
    image: temporalio/temporal:1.7.0
    storage: 5Gi
    resources:
      requests: { cpu: 100m, memory: 256Mi }
  store:
    image: quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z
    storage: 10Gi
    resources:
      requests: { cpu: 100m, memory: 256Mi }
