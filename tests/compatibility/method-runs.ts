// A run of each method that another machine can go on with: its only callee is the model behind OPENAI_BASE_URL.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { Project, writeFiles } from '../support/project';
import { playWorld } from '../support/provider';
import { onePath } from '../support/scenarios';
import { rowsOf } from '../support/world';

export const FOLDER = join(__dirname, 'methods');

const CENTURY = 100 * 365 * 86_400;

/** Each method has a model of its own name. The stored runs' fingerprints hold these, so they can't be edited. */
export const CONFIGS = {
  descent: {
    data: { rows: rowsOf(24, { slices: 1 }) },
    artifacts: { rules: { strategy: 'append-rules' } },
    agent: { model: 'openai/descent' },
    concurrency: 1,
    budget: { calls: 200 },
  },
  tree: {
    method: 'tree',
    goal: 'Print a large number.',
    artifacts: { program: { initial: 'echo 0', mount: 'program.sh' } },
    proposer: { model: 'openai/tree' },
    tree: { nodes: 6, drafts: 2 },
    concurrency: 2,
  },
  population: {
    method: 'population',
    data: { rows: rowsOf(8) },
    agent: { model: 'openai/population' },
    population: { size: 4, generations: 2, debates: 2, debaters: 2, promptMutationRate: 1 },
    debate: { triggers: [] },
    confirm: false,
    concurrency: 1,
  },
  decide: {
    method: 'decide',
    data: { path: 'scenarios.json' },
    decide: {
      simulations: 8,
      trainingSimulations: 8,
      episodes: 3,
      actors: { Model: { model: 'openai/decide' } },
      assessor: { model: 'openai/decide' },
      receiptSeconds: { experience: CENTURY },
    },
    confirm: false,
    concurrency: 1,
  },
};

/** Answers by the request alone, except that each program prints the next number from `firstProgram`. */
export function playMethods(firstProgram) {
  let program = firstProgram;
  const players = {
    descent: playWorld,
    tree({ system, user }) {
      if (system.startsWith('You review'))
        return JSON.stringify({ is_bug: false, summary: 'Fine.', metric: Number(JSON.parse(user).output) });
      return system.includes('report') ? '# Report' : `Go higher.\n\`\`\`sh\necho ${program++}\n\`\`\``;
    },
    population({ system, user }) {
      if (user.includes('<failure>')) return '<proposal>Think twice.</proposal>';
      if (user.includes('Criticise the answer'))
        return JSON.stringify({ point: 'Is it so?', topic: 'logic', severity: 0.2, complexity: 0.2 });
      return user.includes('Vote for') ? '1' : `guess ${system.length}`;
    },
    decide: () => '[]',
  };
  return (request) => players[request.json.model](request);
}

/** A folder with the config of each run, and the keyrings that signed what is stored. */
export function methodsProject(provider) {
  for (const use of ['receipts', 'backups']) {
    const secret = Buffer.from(`no secret, but a test's key for ${use}`).toString('base64');
    const id = Buffer.from(use).toString('hex').slice(0, 12);
    const keys = [{ id, secret, createdAt: '2026-01-01T00:00:00.000Z' }];
    writeFiles(process.env.RATCHET_KEYS, { [`${use}.json`]: { format: 1, active: id, keys } });
    chmodSync(join(process.env.RATCHET_KEYS, `${use}.json`), 0o600);
  }
  const scenarios = [1, 2, 3, 4, 5, 6].map((n) =>
    onePath({ P: { cost: n / 10, tags: [`tactic-${n}`] } }, { name: `case-${n}`, goal: `Settle case ${n}.` }),
  );
  const project = new Project(
    { 'scenarios.json': scenarios },
    { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: 'none', RATCHET_SANDBOX: 'process' },
  );
  for (const [method, config] of Object.entries(CONFIGS))
    for (const name of [`${method}-finished`, `${method}-paused`])
      project.write({ [`${name}.json`]: { name, ...config } });
  return project;
}

export const recordings = () => readdirSync(FOLDER).map((name) => name.replace('.json.br', ''));

export function readRecording(label) {
  return JSON.parse(brotliDecompressSync(readFileSync(join(FOLDER, `${label}.json.br`))));
}
