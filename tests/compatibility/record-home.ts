// Adds a stored home, with a run of each method in simulated worlds. CONTRIBUTING.md says when and how.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Ratchet } from '../../client';
import { httpServer } from '../support/http-server';
import { mockProvider } from '../support/provider';
import { familyProject } from '../support/scenarios';
import { MARKUP, storeHome, WAITING_RUN } from '../support/stored-home';
import { answerFor, hookWorld, rowsOf, ruleFor } from '../support/world';

const hook = async (answer) => ({
  http: await httpServer(async ({ json }) => ({ json: await answer(json) })),
});

/** Three turns. Its rules break slice 5, and its last turn meets an outage once in each rollout of slice 1. */
async function rulesRun() {
  const refused = new Set();
  const world = await hookWorld({
    agent({ task, rendered, turn, rolloutId }) {
      const usage = { tokens: 120, usd: 0.0004 };
      if (turn < 2) return { json: { state: { read: turn + 1, note: MARKUP }, usage } };
      if (task.input.includes('slice 1') && !refused.has(rolloutId))
        return (refused.add(rolloutId), { status: 503, headers: { 'retry-after': '2' }, json: {} });
      const answer = task.input.includes('slice 5')
        ? rendered
          ? 'fail'
          : 'pass'
        : answerFor(task.input, rendered);
      return { json: { output: answer === 'pass' ? answer : `fail ${MARKUP}`, usage } };
    },
    proposer: ({ evidence }) => ({ json: { proposal: `${ruleFor(evidence[0].task.input)} ${MARKUP}` } }),
  });
  const rows = rowsOf(96).map((row) => ({ ...row, input: `${row.input} ${MARKUP}` }));
  return world.config({ name: 'rules', data: { rows }, concurrency: 8, budget: { calls: 400 } });
}

async function contractRun() {
  return {
    name: 'contract',
    data: { rows: rowsOf(40) },
    artifacts: {
      extract: { initial: 'amount,payee', blastRadius: 0.5 },
      report: { initial: '$2: $1', dependsOn: ['extract'] },
    },
    agent: await hook(({ artifacts }) => ({ output: artifacts.report === '$3: $2' ? 'pass' : 'fail' })),
    proposer: await hook(() => ({
      proposals: { extract: 'date,amount,payee', report: '$3: $2' },
      breaking: true,
    })),
    budget: { calls: 300 },
  };
}

async function treeRun() {
  let nodes = 0;
  return {
    name: 'tree',
    method: 'tree',
    goal: `Guess a large number. ${MARKUP}`,
    artifacts: { program: { initial: 'guess = 0' } },
    proposer: await hook(() => ({ proposal: `guess = ${++nodes} # ${MARKUP}` })),
    evaluator: await hook(({ rendered }) => {
      const guess = Number(/\d+/.exec(rendered));
      return guess === 3 ? { error: `ValueError ${MARKUP}` } : { score: guess, feedback: MARKUP };
    }),
    tree: { nodes: 8 },
    concurrency: 1,
  };
}

let openings = 0;

/** One answer in three dissents, so every debate has a dispute. */
function debater({ task }) {
  const { phase = 'propose' } = task.meta.debate ?? {};
  if (phase === 'critique')
    return { output: { point: `Is it safe? ${MARKUP}`, topic: 'security', severity: 1, complexity: 1 } };
  return { output: phase === 'vote' ? '1' : ++openings % 3 ? 'pass' : `fail ${MARKUP}` };
}

async function populationRun() {
  return {
    name: 'population',
    method: 'population',
    data: { rows: rowsOf(16) },
    agent: await hook(debater),
    population: { size: 4, generations: 2, debates: 2 },
    debate: { calls: 40 },
  };
}

test('records a home', async () => {
  const provider = await mockProvider();
  const project = familyProject();
  Object.assign(project.env, { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: 'none' });
  const run = (config, code = 0) => {
    project.write({ 'config.json': config });
    return project.json(`run config.json --id ${config.name}`, { code });
  };
  for (const config of [rulesRun, contractRun, treeRun, populationRun]) await run(await config());
  const { receipt } = await project.json('run --id family');
  await project.ratchet(['promote', '--receipt', receipt, '--by', 'reviewer', '--reason', MARKUP]);
  const family = await new Ratchet({ home: project.home }).family(project.folder);
  await family.decide(join(project.folder, 'checkout-errors.yaml'), { id: 'decision', by: 'agent' });

  // Temporal's data then hold only the workflows that are still running.
  rmSync(join(project.home, 'temporal'), { recursive: true });
  expect((await run(WAITING_RUN, 3)).approvals).toHaveLength(1);

  const printed = { list: await project.json('list') };
  for (const { library } of printed.list)
    printed[`log --library ${library}`] = await project.json(`log --library ${library}`);
  for (const command of ['tree tree --node 3', 'diff --library contract', 'log --cards --library rules'])
    printed[command] = await project.json(command);
  storeHome(process.env.RECORD_HOME, project, printed);
});
