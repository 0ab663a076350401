import { Counter, Gauge, Histogram, Registry } from 'prom-client';

/** Ours alone, so that a program which embeds Ratchet keeps its default registry to itself. */
export const registry = new Registry();

function counter(name: string, help: string, ...labelNames: string[]): Counter {
  return new Counter({ name: `ratchet_${name}_total`, help, labelNames, registers: [registry] });
}

function gauge(name: string, help: string, ...labelNames: string[]): Gauge {
  return new Gauge({ name: `ratchet_${name}`, help, labelNames, registers: [registry] });
}

export const metrics = {
  rollouts: counter('rollouts', 'Rollouts finished here: scored, or failed in the agent.', 'outcome'),
  resumedTurns: counter(
    'resumed_turns',
    'Turns and model replies taken from the journal instead of being made again.',
  ),
  calls: counter('calls', 'Rollouts, proposals and model merges begun.', 'kind'),
  tokens: counter('tokens', 'Tokens paid for.'),
  cost: counter('cost_usd', 'Dollars paid.'),
  requestFailures: counter('request_failures', 'Requests to models and hooks that got no reply.'),
  cacheHits: counter('cache_hits', 'Rollouts answered from the score cache.'),
  slots: gauge('slots', 'Paid steps that this worker can run at a time.'),
  busySlots: gauge('slots_busy', 'Paid steps that it is running.'),
  sandboxWait: new Histogram({
    name: 'ratchet_sandbox_wait_seconds',
    help: 'From asking for a sandbox to having one.',
    buckets: [0.01, 0.1, 0.5, 1, 5, 30, 120],
    registers: [registry],
  }),
  cards: counter('cards', 'Proposals settled.', 'outcome'),
  trials: counter('trials', 'Verdicts of trials, of the oracle and of audits.', 'purpose', 'decision'),
  commits: counter('commits', 'Commits to dev.'),
  pauses: counter('pauses', 'Times that a run has paused.'),
  gateQueue: gauge('l1_queue', 'Pools that wait for the L1 gate.', 'tenant', 'library'),
  httpRequests: counter('http_requests', 'Requests to the API.', 'route', 'status'),
};
