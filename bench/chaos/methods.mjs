// A small run of each method, and a provider that plays them all. A run's id is its model's name, so every request says whose it is.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { METRICS } from '../../dist/methods/decide/scenario.js';

export const TOKENS_IN_REPLY = 25;

const rowsOf = (count, slices) =>
  Array.from({ length: count }, (_, row) => ({
    input: `task ${row} of slice ${row % slices}`,
    expected: 'pass',
  }));

const measured = Object.fromEntries(METRICS.map((metric) => [metric, 0.9]));
const scenarioOf = (number) => ({
  name: `case-${number}`,
  goal: `Settle case ${number}.`,
  moves: [
    { id: 'P', kind: 'propose', cost: number / 10, tags: [`tactic-${number}`] },
    { id: 'Q', kind: 'question', opens: 'why' },
    { id: 'A', kind: 'answer', resolves: 'why', evidence: ['trace://1'] },
    { id: 'C', kind: 'commit' },
  ].map((move) => ({ text: move.id, measured, ...move })),
});

/** Each budget but the family's ends its run, so that an overshoot would show. */
export const METHODS = {
  descent: (model, origin) => ({
    data: { rows: rowsOf(48, 8) },
    artifacts: { rules: { strategy: 'append-rules' } },
    agent: { http: `${origin}/agent/${model}`, headers: { authorization: '${RATCHET_SECRET_WORKER}' } },
    proposer: { model },
    search: { allowExamples: false },
    concurrency: 3,
    budget: { calls: 90 },
  }),
  tree: (model) => ({
    method: 'tree',
    goal: 'Print a large number.',
    artifacts: { program: { initial: 'echo 0', mount: 'program.sh' } },
    proposer: { model },
    tree: { nodes: 50, drafts: 2 },
    concurrency: 2,
    budget: { calls: 36 },
  }),
  population: (model) => ({
    method: 'population',
    data: { rows: rowsOf(8, 2) },
    agent: { model },
    population: { size: 4, generations: 20, debates: 2, debaters: 2, promptMutationRate: 1 },
    debate: { triggers: [] },
    confirm: false,
    concurrency: 2,
    budget: { calls: 40 },
  }),
  decide: (model) => ({
    method: 'decide',
    data: { path: 'scenarios.json' },
    decide: {
      simulations: 8,
      trainingSimulations: 8,
      episodes: 8,
      actors: { Model: { model } },
      assessor: { model },
    },
    confirm: false,
    concurrency: 1,
    budget: { calls: 200 },
  }),
};

/** Writes the config of the run with that id, whose first word is its method, and gives its path. */
export function writeConfig(folder, id, origin) {
  const config = { name: id, ...METHODS[id.split('-')[0]](`openai/${id}`, origin) };
  writeFileSync(join(folder, 'scenarios.json'), JSON.stringify([1, 2, 3, 4, 5, 6].map(scenarioOf)));
  writeFileSync(join(folder, `${id}.json`), JSON.stringify(config));
  return join(folder, `${id}.json`);
}

const ruleFor = (text) => `Handle ${/slice \d+/.exec(text)[0]}.`;
let programs = 0;

const PLAYERS = {
  descent: ({ user }) =>
    `<proposal>${user.includes('<failure>') ? ruleFor(user.slice(user.indexOf('<failure>'))) : 'NONE'}</proposal>`,
  tree({ system, user }) {
    if (system.startsWith('You review'))
      return JSON.stringify({ is_bug: false, summary: 'Fine.', metric: Number(JSON.parse(user).output) });
    return system.includes('report') ? '# Report' : `Go higher.\n\`\`\`sh\necho ${++programs}\n\`\`\``;
  },
  population({ system, user }) {
    if (user.includes('<failure>')) return '<proposal>Think twice.</proposal>';
    if (user.includes('Criticise the answer'))
      return JSON.stringify({ point: 'Is it so?', topic: 'logic', severity: 0.2, complexity: 0.2 });
    return user.includes('Vote for') ? '1' : `guess ${system.length}`;
  },
  decide: () => '[]',
};

export function replyTo(url, body) {
  if (url.startsWith('/agent/')) {
    const output = body.rendered.includes(ruleFor(body.task.input)) ? 'pass' : 'fail';
    return { run: url.split('/').at(-1), reply: { output, usage: { tokens: TOKENS_IN_REPLY, usd: 0 } } };
  }
  const system = body.messages.find(({ role }) => role !== 'user')?.content ?? '';
  const content = PLAYERS[body.model.split('-')[0]]({ system, user: body.messages.at(-1).content });
  const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
  return {
    run: body.model,
    reply: { choices, usage: { prompt_tokens: TOKENS_IN_REPLY - 5, completion_tokens: 5 } },
  };
}

/** `calls` is its own account of every request. A worker is known by its key. */
export async function serveMethods({ latencyMs, onCall }) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    if (body === undefined) return;
    const { run, reply } = replyTo(request.url, body);
    const call = {
      run,
      worker: request.headers.authorization.split('-').at(-1),
      rollout: body.rolloutId,
      began: Date.now(),
    };
    onCall(call);
    calls.push(call);
    await sleep(latencyMs());
    call.ended = Date.now();
    response.setHeader('content-type', 'application/json').end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { calls, origin: `http://127.0.0.1:${server.address().port}` };
}
