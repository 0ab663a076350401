# promtool test rules alerts.test.yaml
# Each alert must fire in the namespace "sick", and in no other.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{namespace="sick",job="ratchet"}
        values: '0x10'
      - series: up{namespace="well",job="ratchet"}
        values: '1x7 0x2'
    alert_rule_test:
      - alertname: RatchetTargetDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { namespace: sick, job: ratchet, severity: warning }
            exp_annotations:
              summary: A worker or API pod doesn't answer. Read its log.
  - interval: 1m
    input_series:
      - series: up{namespace="sick",job="ratchet"}
        values: '1x10'
      - series: up{namespace="well",job="ratchet"}
        values: '1x10'
      - series: ratchet_slots{namespace="well"}
        values: '8x10'
    alert_rule_test:
      - alertname: RatchetNoRolloutWorkers
        eval_time: 10m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: critical }
            exp_annotations:
              summary: There are no rollout slots, so no run can go on.
  - interval: 1m
    input_series:
      - series: ratchet_pauses_total{namespace="sick"}
        values: '0x25 1x4'
      - series: ratchet_pauses_total{namespace="well"}
        values: '0x2 1x27'
    alert_rule_test:
      - alertname: RatchetRunPaused
        eval_time: 30m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: A run has paused. `ratchet status` says why.
  - interval: 1m
    input_series:
      - series: ratchet_pauses_total{namespace="sick"}
        values: '_x25 1x5'
      - series: ratchet_pauses_total{namespace="well"}
        values: '_x25 0x5'
    alert_rule_test:
      - alertname: RatchetRunPaused
        eval_time: 30m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: A run has paused. `ratchet status` says why.
  - interval: 1m
    input_series:
      - series: ratchet_request_failures_total{namespace="sick"}
        values: '0+30x30'
      - series: ratchet_calls_total{namespace="sick",kind="rollout"}
        values: '0+100x30'
      - series: ratchet_request_failures_total{namespace="well"}
        values: '0+10x30'
      - series: ratchet_calls_total{namespace="well",kind="rollout"}
        values: '0+100x30'
    alert_rule_test:
      - alertname: RatchetRequestsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: More than one request fails for every five calls. Check the providers, hooks and rate limits.
  - interval: 1m
    input_series:
      - series: ratchet_request_failures_total{namespace="sick"}
        values: '0+5x30'
      - series: ratchet_request_failures_total{namespace="well"}
        values: '0x30'
    alert_rule_test:
      - alertname: RatchetRequestsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: More than one request fails for every five calls. Check the providers, hooks and rate limits.
  - interval: 1m
    input_series:
      - series: ratchet_cards_total{namespace="sick",outcome="stale"}
        values: '0+2x60'
      - series: ratchet_cards_total{namespace="sick",outcome="rejected"}
        values: '0+3x60'
      - series: ratchet_cards_total{namespace="well",outcome="stale"}
        values: '0+1x60'
      - series: ratchet_cards_total{namespace="well",outcome="rejected"}
        values: '0+4x60'
      - series: ratchet_cards_total{namespace="quiet",outcome="stale"}
        values: '0x10 2x49'
    alert_rule_test:
      - alertname: RatchetCardsGoingStale
        eval_time: 60m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: Over 30% of proposals are stale before they are tried. Lower the concurrency or search.backlog.
  - interval: 1m
    input_series:
      - series: ratchet_l1_queue{namespace="sick",tenant="t",library="l"}
        values: '1x420'
      - series: ratchet_l1_queue{namespace="well",tenant="t",library="l"}
        values: '1x200 0 1x218'
    alert_rule_test:
      - alertname: RatchetL1QueueStuck
        eval_time: 7h
        exp_alerts:
          - exp_labels: { namespace: sick, tenant: t, library: l, severity: warning }
            exp_annotations:
              summary: A library's L1 queue has not been empty for six hours. A change may be waiting for approval.
  - interval: 1m
    input_series:
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="sick",le="5"}
        values: '0+5x30'
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="sick",le="10"}
        values: '0+10x30'
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="sick",le="+Inf"}
        values: '0+10x30'
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="well",le="5"}
        values: '0+19x30'
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="well",le="10"}
        values: '0+20x30'
      - series: ratchet_sandbox_wait_seconds_bucket{namespace="well",le="+Inf"}
        values: '0+20x30'
    alert_rule_test:
      - alertname: RatchetSandboxesSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: warning }
            exp_annotations:
              summary: One job in ten waits over 5 s for a sandbox. Check the container engine.
  - interval: 1m
    input_series:
      - series: ratchet_http_requests_total{namespace="sick",status="503"}
        values: '0+10x20'
      - series: ratchet_http_requests_total{namespace="sick",status="200"}
        values: '0+90x20'
      - series: ratchet_http_requests_total{namespace="well",status="500"}
        values: '0+1x20'
      - series: ratchet_http_requests_total{namespace="well",status="404"}
        values: '0+99x20'
    alert_rule_test:
      - alertname: RatchetApiErrors
        eval_time: 20m
        exp_alerts:
          - exp_labels: { namespace: sick, severity: critical }
            exp_annotations:
              summary: The API fails over 5% of its requests. Check Temporal and the store.
