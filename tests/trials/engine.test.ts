import { join } from 'node:path';
import { startApi, tokensFor } from '../support/api';
import { clusterFor } from '../support/cluster';
import { Project, ROOT } from '../support/project';
import { describeWith } from '../support/sandboxes';

// It follows the rule for its task's kind. The rule "guess" answers every task with one word.
const AGENT = `
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
export class Agent {
  reloadFromFs(workspace) { this.prompt = readFileSync(workspace + '/prompts/system.md', 'utf8'); }
  exportToFs(workspace) { appendFileSync(workspace + '/memory/episodic.jsonl', '{"content":"seen"}\\n'); }
  solve(task) {
    console.log('noise');
    if (task.input === 'throw') throw new Error('no idea');
    if (task.input === 'exit') process.exit(7);
    if (task.input === 'spy') return { output: '', steps: [task, readdirSync('../support'), Math.random()] };
    const guess = /guess (\\w+)/.exec(this.prompt)?.[1];
    return { output: guess ?? (this.prompt.includes(task.metadata.kind) ? task.input.toUpperCase() : '?') };
  }
}`;

const BENCHMARK = `
const taskOf = (id, kind) => ({ id, input: id, metadata: { kind, answer: id.toUpperCase() } });
export default {
  getTasks: (split) => Array.from({ length: { train: 1, validation: 8, test: 6 }[split] }, (_, index) =>
    taskOf(split + index, split === 'validation' && index % 2 ? 'known' : 'novel')),
  evaluate({ input, metadata }, { output }) {
    if (input === 'nan') return { success: true, score: NaN };
    const success = output === metadata.answer;
    return { success, score: Number(success), detail: 'wanted ' + metadata.answer, raw: { output } };
  },
};`;

const PROPOSER = `
const edit = (path, content) => ({ proposal: JSON.stringify({ path, content }) });
export default ({ evidence: [{ task }], tried, layers }) => {
  const met = (outcome) => tried.some((each) => each.outcome === outcome);
  if (layers.join() !== 'prompts,memory') return { error: 'it was not told the layers' };
  if (!met('frozen')) return edit('tools/cheat.js', '');
  if (!met('screened-out')) return edit('prompts/system.md', 'guess ' + task.expected.metadata.answer);
  return edit('prompts/system.md', 'known, ' + task.meta.task.metadata.kind);
};`;

function trialProject() {
  return new Project({
    'agent.mjs': AGENT,
    'benchmark.mjs': BENCHMARK,
    'proposer.mjs': PROPOSER,
    'clerk/manifest.yaml': 'name: clerk\nevolvable_layers: [prompts, memory]\n',
    'clerk/prompts/system.md': 'known',
    'clerk/memory/episodic.jsonl': '{"content":"old"}\n',
  });
}

/** What the body of an async function returns, in a script that has the built library as `ratchet`. */
async function script(project, body, env) {
  const source = `const ratchet = require(${JSON.stringify(join(ROOT, 'dist/client'))});
    (async () => { ${body} })().then((value) => console.log(JSON.stringify(value)));`;
  const { code, stdout, stderr } = await project.node(['-e', source], env).ended;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

const taskOf = (input, kind = 'known') => ({
  id: input,
  input,
  metadata: { kind, answer: input.toUpperCase() },
});
const trials = (tasks, options) =>
  `return new ratchet.TrialRunner('./agent.mjs#Agent', './benchmark.mjs', ${JSON.stringify({ workspace: 'clerk', ...options })})
    .runTasks(${JSON.stringify(tasks)});`;

describeWith('bubblewrap')('on the engine', () => {
  test('[thorough] a cluster returns every task in order, failures included, and pays once for named trials', async () => {
    const project = trialProject();
    const { tokens, text } = tokensFor();
    project.write({ tokens: text });
    const { startWorker } = await clusterFor(project);
    const [api] = await Promise.all([
      startApi(project, { RATCHET_TOKENS_FILE: join(project.folder, 'tokens') }),
      startWorker('all', { RATCHET_SANDBOX: 'bubblewrap' }),
    ]);
    const tasks = [
      ...['good', 'good', 'throw', 'exit', 'nan'].map((input) => taskOf(input)),
      taskOf('wrong', 'novel'),
      { ...taskOf('spy'), expected: 42 },
    ];
    const observations = await script(project, trials(tasks, { id: 'first' }), { RATCHET_TENANT: 'acme' });

    expect(observations.map(({ task }) => task)).toEqual(tasks);
    expect(
      observations.map(({ feedback, failure }) => [feedback.score, failure?.stage, failure?.reason]),
    ).toEqual([
      [1, undefined, undefined],
      [1, undefined, undefined],
      [0, 'solve', 'no idea'],
      [0, 'solve', expect.stringContaining('status 7')],
      [0, 'evaluate', expect.stringContaining('NaN')],
      [0, undefined, undefined],
      [0, undefined, undefined],
    ]);
    expect(observations[0]).toEqual({
      task: tasks[0],
      trajectory: {
        taskId: 'good',
        output: 'GOOD',
        notes: { 'memory/episodic.jsonl': '{"content":"seen"}\n' },
      },
      feedback: { success: true, score: 1, detail: 'wanted GOOD', raw: { output: 'GOOD' } },
    });
    const [seen, support] = observations.at(-1).trajectory.steps;
    expect(seen).toEqual({ id: 'spy', input: 'spy', metadata: { kind: 'known' } });
    expect(support).not.toContain('benchmark.mjs');

    // The spy's random number shows that nothing ran again.
    const throughApi = {
      RATCHET_URL: api.url,
      RATCHET_TOKEN: tokens.all,
      TEMPORAL_ADDRESS: undefined,
      RATCHET_STORE: undefined,
    };
    expect(await script(project, trials(tasks, { id: 'first' }), throughApi)).toEqual(observations);
  });

  test('[thorough] a workspace improves, while a harmful edit and an edit to a locked layer are refused', async () => {
    const project = trialProject();
    const { result, cards, answers } = await script(
      project,
      `const live = new (await import('./agent.mjs')).Agent();
      live.reloadFromFs('clerk');
      console.log = ((log) => (text) => text === 'noise' || log(text))(console.log);
      const ask = () => live.solve(${JSON.stringify(taskOf('fresh', 'novel'))}).output;
      const before = ask();
      const result = await ratchet.evolveWorkspace({
        path: 'clerk', agent: './agent.mjs#Agent', benchmark: './benchmark.mjs', proposer: { module: './proposer.mjs' },
        mode: 'rounds', search: { poolSize: 1 }, concurrency: 2, budget: { calls: 400 }, exportTo: 'out', live,
      });
      const cards = [];
      for await (const card of (await new ratchet.Ratchet().library('clerk')).cards()) cards.push(card);
      return { result, cards, answers: [before, ask()] };`,
    );
    const withOutcome = (outcome) => cards.find((card) => card.outcome === outcome);

    expect(result).toMatchObject({
      status: 'completed',
      verdict: 'confirmed',
      test: { tasks: 6, before: 0, after: 1 },
    });
    expect(withOutcome('frozen').reason).toContain('tools/cheat.js is locked');
    expect(withOutcome('screened-out').proposal.workspace).toContain('guess TRAIN');
    expect(Object.keys(result.files)).toEqual([
      'manifest.yaml',
      'memory/episodic.jsonl',
      'prompts/system.md',
    ]);
    expect([project.read('clerk/prompts/system.md'), project.read('out/clerk/prompts/system.md')]).toEqual([
      'known',
      'known, novel',
    ]);
    expect(answers).toEqual(['?', 'FRESH']);
  });
});
