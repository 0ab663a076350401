// A simulated world whose truth is known: task i is in slice i mod S, and passes once that slice's rule is there.
import { httpServer } from './http-server';

export function rowsOf(count, { from = 0, slices = 6 } = {}) {
  return Array.from({ length: count }, (_, index) => ({
    input: `task ${from + index} of slice ${(from + index) % slices}`,
    expected: 'pass',
  }));
}

export const csvOf = (rows) => [Object.keys(rows[0]), ...rows.map(Object.values)].join('\n') + '\n';
export const ruleFor = (input) => `Handle ${/slice \d+/.exec(input)[0]}.`;
export const answerFor = (input, rendered) => (rendered.includes(ruleFor(input)) ? 'pass' : 'fail');

/**
 * Serves the agent and proposer hooks, and counts their calls itself. `agent` and `proposer` may answer in
 * the world's place, or hold it up; returning nothing lets it answer.
 */
export async function hookWorld({ agent, proposer } = {}) {
  const world = { calls: [], inFlight: 0, mostInFlight: 0 };
  const usage = { tokens: 10, usd: 0.001 };
  world.url = await httpServer(async ({ url, json, headers }) => {
    const role = url.slice(1);
    world.calls.push({ role, headers, ...json });
    world.mostInFlight = Math.max(world.mostInFlight, ++world.inFlight);
    const special = await { agent, proposer }[role]?.(json, world);
    world.inFlight--;
    if (special) return special;
    return role === 'agent'
      ? { json: { output: answerFor(json.task.input, json.rendered), usage } }
      : { json: { proposal: ruleFor(json.evidence[0].task.input), usage } };
  });
  world.of = (role) => world.calls.filter((call) => call.role === role);
  world.config = (changes = {}) => ({
    name: 'world',
    data: { path: 'tasks.csv' },
    artifacts: { rules: { strategy: 'append-rules' } },
    agent: { http: `${world.url}/agent` },
    proposer: { http: `${world.url}/proposer` },
    concurrency: 4,
    budget: { calls: 1000 },
    ...changes,
  });
  world.files = (changes, rows = rowsOf(72)) => ({
    'ratchet.yaml': world.config(changes),
    'tasks.csv': csvOf(rows),
  });
  return world;
}
