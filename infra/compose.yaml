# The whole stack on one machine. docs/kubernetes.md says how to start it.
name: ratchet

x-connection: &connection
  TEMPORAL_ADDRESS: temporal:7233
  RATCHET_STORE: s3://ratchet/compose
  AWS_ENDPOINT_URL: http://store:9000
  AWS_ACCESS_KEY_ID: ratchet
  AWS_SECRET_ACCESS_KEY: &password ${STORE_PASSWORD:?choose one of at least 8 characters}

x-allowed: &allowed
  RATCHET_ALLOW_HTTP:
  RATCHET_ALLOW_MODULES:

x-ratchet: &ratchet
  image: ${RATCHET_IMAGE:-ratchet}
  # No image is published, so one of that name on a registry would be a stranger's.
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 45s
  depends_on:
    temporal: { condition: service_healthy }
    store: { condition: service_started }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    start_period: 1m

services:
  temporal:
    image: ${TEMPORAL_IMAGE:-temporalio/temporal:1.7.0}
    entrypoint: [temporal, server, start-dev]
    command:
      - --ip=0.0.0.0
      - --headless
      - --log-level=error
      - --db-filename=/data/temporal.db
      - --sqlite-pragma=journal_mode=WAL
      - --sqlite-pragma=synchronous=NORMAL
      - --dynamic-config-value=matching.numTaskqueueReadPartitions=1
      - --dynamic-config-value=matching.numTaskqueueWritePartitions=1
    # A new volume belongs to root.
    user: '0'
    environment: { USER: temporal }
    restart: unless-stopped
    volumes: [temporal:/data]
    healthcheck:
      test: [CMD, temporal, operator, cluster, health, --address=127.0.0.1:7233]
      interval: 5s
      start_period: 1m

  store:
    image: ${STORE_IMAGE:-quay.io/minio/minio:RELEASE.2025-01-20T14-49-07Z}
    entrypoint: [minio, server, /data]
    environment:
      MINIO_ROOT_USER: ratchet
      MINIO_ROOT_PASSWORD: *password
      MINIO_BROWSER: 'off'
      MINIO_UPDATE: 'off'
    restart: unless-stopped
    volumes: [store:/data]

  control:
    <<: *ratchet
    command: [worker, --role=control, --port=8080]
    environment:
      <<: [*connection, *allowed]

  # It holds the engine's socket, which is as good as root on this machine.
  rollout:
    <<: *ratchet
    command: [worker, --role=rollout, --slots=8, --port=8080]
    environment:
      <<: [*connection, *allowed]
      RATCHET_SANDBOX: docker
      RATCHET_SANDBOX_SLOTS: 8
      RATCHET_SANDBOX_IMAGE:
      RATCHET_RATE_LIMITS:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      ANTHROPIC_API_KEY:
      GEMINI_API_KEY:
      OPENROUTER_API_KEY:
      AZURE_OPENAI_API_KEY:
      AZURE_OPENAI_ENDPOINT:
      AWS_BEARER_TOKEN_BEDROCK:
      GOOGLE_VERTEX_API_KEY:
      OLLAMA_API_KEY:
      OLLAMA_HOST:
    group_add: ['${DOCKER_GROUP:-0}']
    volumes: ['${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock']

  api:
    <<: *ratchet
    command: [serve, --host=0.0.0.0, --port=8080]
    environment:
      <<: *connection
      RATCHET_TOKENS: ${RATCHET_TOKENS:?set it to the entry that ratchet token create prints}
    ports: ['127.0.0.1:8080:8080']

volumes:
  temporal:
  store:
