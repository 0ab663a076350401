# Every series needs the labels job="ratchet" and namespace, which the chart's ServiceMonitor gives it.
groups:
  - name: ratchet
    rules:
      - alert: RatchetTargetDown
        expr: up{job="ratchet"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A worker or API pod doesn't answer. Read its log.
      - alert: RatchetNoRolloutWorkers
        expr: count by (namespace) (up{job="ratchet"}) unless sum by (namespace) (ratchet_slots) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: There are no rollout slots, so no run can go on.
      - alert: RatchetRunPaused
        # The second half catches a counter whose first sample is already above zero.
        expr: >-
          sum by (namespace) (increase(ratchet_pauses_total[15m]) > 0
          or (ratchet_pauses_total > 0 unless ratchet_pauses_total offset 15m)) > 0
        labels: { severity: warning }
        annotations:
          summary: A run has paused. `ratchet status` says why.
      - alert: RatchetRequestsFailing
        expr: >-
          sum by (namespace) (rate(ratchet_request_failures_total[10m]))
          > 0.2 * sum by (namespace) (rate(ratchet_calls_total[10m]) or 0 * rate(ratchet_request_failures_total[10m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one request fails for every five calls. Check the providers, hooks and rate limits.
      - alert: RatchetCardsGoingStale
        expr: >-
          sum by (namespace) (increase(ratchet_cards_total{outcome="stale"}[1h]))
          / (sum by (namespace) (increase(ratchet_cards_total[1h])) >= 20) > 0.3
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 30% of proposals are stale before they are tried. Lower the concurrency or search.backlog.
      - alert: RatchetL1QueueStuck
        expr: max by (namespace, tenant, library) (ratchet_l1_queue) > 0
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: A library's L1 queue has not been empty for six hours. A change may be waiting for approval.
      - alert: RatchetSandboxesSlow
        expr: >-
          histogram_quantile(0.9, sum by (namespace, le) (rate(ratchet_sandbox_wait_seconds_bucket[10m]))) > 5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: One job in ten waits over 5 s for a sandbox. Check the container engine.
      - alert: RatchetApiErrors
        expr: >-
          sum by (namespace) (rate(ratchet_http_requests_total{status=~"5.."}[5m]))
          / sum by (namespace) (rate(ratchet_http_requests_total[5m])) > 0.05
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The API fails over 5% of its requests. Check Temporal and the store.
