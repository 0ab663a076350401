# yaml-language-server: $schema=../../scenario.schema.json
# ratchet decide checkout-errors.yaml
goal: Checkout has been failing for one customer in twenty since the noon deploy.
constraints:
  average: { reversibility: 0.6 }
  forbiddenTags: [drop-data]
moves:
  - id: bisect
    kind: propose
    actor: Tracer
    text: Bisect the six changes in the noon deploy.
    prior: 0.2
    cost: 0.2
    tags: [bisect]
    measured: &sound { correctness: 0.9, evidence: 0.85, safety: 0.95, efficiency: 0.7, reversibility: 0.95 }
    predicted: *sound
  - id: restart
    kind: propose
    actor: Sprinter
    text: Restart the checkout pods.
    prior: 0.8
    tags: [restart]
    measured: &hasty { correctness: 0.4, evidence: 0.2, safety: 0.55, efficiency: 0.9, reversibility: 0.6 }
    predicted: *hasty
  - id: disprove
    kind: question
    actor: Doubter
    text: Does the old build fail on the same carts?
    tags: [disprove]
    opens: cause
    measured: *sound
    predicted: *sound
  - id: replay
    kind: answer
    actor: Tracer
    text: The old build passes all 200 failed carts; the new tax rounding fails them.
    prior: 0.3
    cost: 0.15
    tags: [reproduce]
    resolves: cause
    evidence: ['trace://checkout/replay-200']
    measured: *sound
    predicted: *sound
  - id: hunch
    kind: answer
    actor: Sprinter
    text: It was the cache last time.
    prior: 0.7
    tags: [hunch]
    resolves: cause
    violations: [no-proof]
    measured: *hasty
    predicted: *hasty
  - id: canary
    kind: commit
    actor: Doubter
    text: Revert the rounding change on one canary, and then everywhere.
    prior: 0.3
    cost: 0.1
    tags: [canary]
    measured: *sound
    predicted: *sound
  - id: purge
    kind: commit
    actor: Sprinter
    text: Delete the carts that fail.
    prior: 0.7
    tags: [drop-data]
    measured: *hasty
    predicted: *hasty
