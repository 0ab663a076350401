// Times a rollout from the death of its worker to its result, the start of the next worker included.
// Usage: npm test -- --roots bench --testMatch '**/handover.bench.ts'
import { AGENTS, stalledRollout } from '../tests/support/stalled-rollout';

test.each(Object.entries(AGENTS))('%s', async (name, agent) => {
  const { first, rolloutWorker, evaluation } = await stalledRollout(agent);
  const began = Date.now();
  await first.kill();
  await rolloutWorker();
  expect((await evaluation).score).toBe(1);
  process.stdout.write(`${name}: ${(Date.now() - began) / 1000} s\n`);
});
