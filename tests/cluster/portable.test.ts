// What runs embedded must run through the API too, on workers that have none of the user's files.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startApi, tokensFor } from '../support/api';
import { clusterFor } from '../support/cluster';
import { Project, ROOT } from '../support/project';
import { describeWith } from '../support/sandboxes';
import { ifThorough } from '../support/thorough';
import { hookWorld, rowsOf } from '../support/world';

const POLICIES = `
import { firstOf } from './lib.mjs';
if (process.env.RATCHET_STORE) throw new Error('it has the environment of a worker');
console.log('noise');
export const sampling = ({ cursor, size }) => ({ tasks: [cursor % size] });
export const fusion = ({ cards }) => ({ cards: [firstOf(cards).id] });
export const acceptance = () => ({ decision: 'accept' });
export const promotion = () => ({ promote: false });
export const broken = () => { throw new Error('no idea'); };`;

const AGENT = `
import { readFileSync } from 'node:fs';
export class Agent {
  reloadFromFs(workspace) { this.prompt = readFileSync(workspace + '/prompts/system.md', 'utf8'); }
  exportToFs() {}
  solve({ input, metadata }) { return { output: metadata.key ?? (this.prompt === 'shout' ? input.toUpperCase() : '?') }; }
}`;

const BENCHMARK = `
if (process.argv.includes('serve')) process.exit(1);
export default {
  privateMetadata: ['key'],
  getTasks: (split) => Array.from({ length: { train: 2, validation: 6, test: 6 }[split] }, (_, index) =>
    ({ id: split + index, input: split + index, metadata: { key: (split + index).toUpperCase() } })),
  evaluate: ({ metadata }, { output }) => ({ score: Number(output === metadata.key) }),
};`;

for (const backend of ['docker', ...ifThorough('bubblewrap')]) {
  /** `user` makes a project that has only the API's address and a token. */
  async function served(roles, env = {}) {
    const cluster = new Project();
    const { tokens, text } = tokensFor();
    const { startWorker } = await clusterFor(cluster);
    const sandbox = { RATCHET_SANDBOX: backend, RATCHET_SANDBOX_IMAGE: 'ratchet-test/node' };
    const [api] = await Promise.all([
      startApi(cluster, { RATCHET_TOKENS: text }),
      ...roles.map((role) => startWorker(role, { ...sandbox, ...env })),
    ]);
    return {
      cluster,
      post: (path, body) => api.call('POST', path, { token: tokens.all, body }),
      user: (files) => new Project(files, { RATCHET_URL: api.url, RATCHET_TOKEN: tokens.all }),
    };
  }

  describeWith(backend)(`through the API, in ${backend}`, () => {
    test('[thorough] uploaded policies run in sandboxes, and a broken one ends only its own run', async () => {
      const world = await hookWorld();
      const { user } = await served(['control', 'rollout'], { RATCHET_ALLOW_HTTP: world.url });
      const project = user({ 'policies.mjs': POLICIES, 'lib.mjs': 'export const firstOf = ([one]) => one;' });
      const runWith = (exports, code, changes) => {
        const policies = Object.entries(exports).map(([name, to]) => [
          name,
          { module: `policies.mjs#${to}` },
        ]);
        const rows = rowsOf(24, { slices: 1 });
        project.write(world.files({ policies: Object.fromEntries(policies), ...changes }, rows));
        return project.json('run', { code });
      };

      expect((await runWith({ promotion: 'typo' }, 1)).error).toContain('exports no function "typo"');
      // Only bubblewrap has a setting that it can't honour.
      for (const sandbox of backend === 'bubblewrap' ? [{ cpus: 1 }] : []) {
        const { error } = await runWith({ promotion: 'promotion' }, 1, { sandbox });
        expect(error).toContain('runs on control workers, needs a sandbox');
      }
      expect(world.calls).toEqual([]);
      expect((await runWith({ fusion: 'broken' }, 1)).error).toMatch(/policies.fusion .* failed.*no idea/s);
      const names = ['sampling', 'fusion', 'acceptance', 'promotion'];
      expect(await runWith(Object.fromEntries(names.map((name) => [name, name])))).toMatchObject({
        verdict: 'confirmed',
        promoted: false,
      });
    });

    test('evolveWorkspace runs, and a config file can name the same Evolvable and benchmark', async () => {
      const { user, post, cluster } = await served(['all']);
      const config = {
        name: 'clerk',
        data: { benchmark: { adapter: './benchmark.mjs' } },
        artifacts: { workspace: { strategy: 'file-tree', path: 'clerk' } },
        agent: { evolvable: './agent.mjs#Agent' },
        proposer: { module: './proposer.mjs' },
      };
      const project = user({
        'ratchet.yaml': config,
        'agent.mjs': AGENT,
        'benchmark.mjs': BENCHMARK,
        'proposer.mjs': `export default () => ({ proposal: '{"path": "prompts/system.md", "content": "shout"}' });`,
        'clerk/manifest.yaml': 'name: clerk',
        'clerk/prompts/system.md': 'whisper',
        'main.mjs': `
          import { evolveWorkspace } from ${JSON.stringify(join(ROOT, 'dist/client/index.js'))};
          console.log(JSON.stringify(await evolveWorkspace({
            path: 'clerk', agent: './agent.mjs#Agent', benchmark: './benchmark.mjs',
            proposer: { module: './proposer.mjs' }, concurrency: 2, budget: { calls: 120 }, exportTo: 'out',
          })));`,
      });
      const { stdout, stderr } = await project.node(['main.mjs']).ended;
      expect(stdout || stderr).toContain('"verdict":"confirmed"');
      expect(JSON.parse(stdout).test).toMatchObject({ tasks: 6, before: 0, after: 1 });
      expect(project.read('out/clerk/prompts/system.md')).toBe('shout');

      const direct = {
        ...cluster.env,
        RATCHET_TENANT: 'acme',
        RATCHET_URL: undefined,
        RATCHET_TOKEN: undefined,
      };
      for (const env of [{}, direct]) {
        const { tasks } = await project.json('eval --ref stable --limit 1', { env });
        expect(tasks).toMatchObject([{ score: 1 }]);
      }

      const files = ['agent.mjs', 'benchmark.mjs', 'proposer.mjs', 'clerk/prompts/system.md'].map((path) => ({
        path,
        base64: btoa(project.read(path)),
      }));
      expect((await post('/v1/validations', { config, files })).text).toContain('runs no uploaded code');
    });

    test('[thorough] a tree, a population and a decision policy are trained', async () => {
      const { user, cluster } = await served(['all']);
      await cluster.json('keys rotate receipts');
      const tree = user({
        'hooks.mjs': `
          export const propose = ({ rendered }) => ({ proposal: rendered + 'more\\n' });
          export const evaluate = ({ rendered }) => ({ score: rendered.length });`,
        'ratchet.yaml': {
          name: 'tree',
          method: 'tree',
          goal: 'Be long.',
          artifacts: { program: { initial: 'start\n' } },
          proposer: { module: './hooks.mjs#propose' },
          evaluator: { module: './hooks.mjs#evaluate' },
          concurrency: 1,
          tree: { nodes: 3 },
        },
      });
      expect((await tree.json('run')).best.score).toBeGreaterThan('start\n'.length);

      const population = user();
      cpSync(join(ROOT, 'examples/debate'), population.folder, { recursive: true });
      population.write({
        'ratchet.yaml': {
          method: 'population',
          data: { path: 'products.csv' },
          agent: { module: './debaters.mjs#debater' },
          scorer: 'number',
          confirm: false,
          population: { size: 4, generations: 1, debates: 1 },
        },
      });
      expect(await population.json('run')).toMatchObject({ status: 'completed' });

      const family = user();
      cpSync(join(ROOT, 'examples/incident-routing'), family.folder, { recursive: true });
      expect(await family.json('run')).toMatchObject({ status: 'completed', verdict: 'confirmed' });
    });
  });
}
