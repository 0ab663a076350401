import { Project, ROOT } from '../support/project';
import { ifThorough } from '../support/thorough';
import { csvOf, hookWorld, rowsOf } from '../support/world';

const HOOKS = `
const rule = (input) => 'Handle ' + /slice \\d+/.exec(input)[0] + '.';
exports.agent = ({ task, rendered, turn, state }) =>
  turn === 0 ? { state: rule(task.input) } : { output: rendered.includes(state) ? 'pass' : 'fail' };
exports.scorer = ({ task, output }) => ({ score: Number(output === task.expected) });
exports.proposer = ({ evidence }) => ({ proposal: rule(evidence[0].task.input) });
exports.nan = () => ({ score: NaN });
exports.refusing = () => ({ error: 'no grader' });
exports.malformed = () => ({ answer: 1 });
exports.throwing = () => { throw new Error('oops'); };
`;

function projectWith(changes) {
  const config = {
    data: { path: 'tasks.csv' },
    artifacts: { rules: { strategy: 'append-rules' } },
    ...Object.fromEntries(
      ['agent', 'scorer', 'proposer'].map((role) => [role, { module: `./hooks.cjs#${role}` }]),
    ),
    ...changes,
  };
  return new Project({
    'ratchet.yaml': config,
    'hooks.cjs': HOOKS,
    'tasks.csv': csvOf(rowsOf(48, { slices: 3 })),
  });
}

test.each([
  ['scorer', 'nan', /task \w+: the scorer .* malformed reply \(reply.score/],
  ...ifThorough(
    ['scorer', 'refusing', /the scorer .* failed: no grader/],
    ['agent', 'malformed', /must have "output", "state" or "error"/],
  ),
])("a %s that is %s stops the run as the user's fault", async (role, name, error) => {
  const result = await projectWith({ [role]: { module: `./hooks.cjs#${name}` } }).json('run', { code: 1 });
  expect(result).toMatchObject({
    status: 'failed',
    stopReason: 'error',
    error: expect.stringMatching(error),
  });
});

test('an agent that throws gets the worst score and a reason', async () => {
  const { tasks } = await projectWith({ agent: { module: './hooks.cjs#throwing' } }).json('eval --limit 1');
  expect(tasks).toMatchObject([{ score: 0, feedback: expect.stringContaining('oops') }]);
});

test('[thorough] an http hook gets its header from the environment', async () => {
  const world = await hookWorld();
  const agent = { http: `${world.url}/agent`, headers: { authorization: 'Bearer ${HOOK_TOKEN}' } };
  await new Project(world.files({ agent }), { HOOK_TOKEN: 'token' }).json('eval --limit 1');
  expect(world.calls).toMatchObject([
    { headers: { authorization: 'Bearer token' }, turn: 0, state: null, artifacts: { rules: '' } },
  ]);
});

test("[thorough] every policy can be the user's own", async () => {
  const names = ['sampling', 'staleness', 'conflict', 'fusion', 'acceptance', 'promotion'];
  const policies = Object.fromEntries(names.map((name) => [name, { module: `./policies.mjs#${name}` }]));
  const project = projectWith({ policies, search: { poolSize: 3 } });
  project.write({
    'policies.mjs': `
      import { appendFileSync } from 'node:fs';
      const noted = (name, reply) => (appendFileSync('asked', name + ' '), reply);
      export const sampling = ({ cursor, size }) => noted('sampling', { tasks: [cursor % size] });
      export const staleness = () => noted('staleness', { decision: 'rescreen' });
      export const conflict = ({ cards }) => noted('conflict', { cards: cards.map(({ id }) => id) });
      export const fusion = ({ cards }) => noted('fusion', { cards: [cards[0].id] });
      export const acceptance = () => noted('acceptance', { decision: 'accept' });
      export const promotion = () => noted('promotion', { promote: false });`,
  });
  const result = await project.json('run');
  expect(result).toMatchObject({
    verdict: 'confirmed',
    promoted: false,
  });
  expect(new Set(project.read('asked').trim().split(' '))).toEqual(new Set(names));
});

test('[thorough] evolveSkill() returns the evolved text to a program', async () => {
  const project = projectWith({});
  project.write({
    'main.mjs': `
      import { evolveSkill } from ${JSON.stringify(`${ROOT}/dist/client/index.js`)};
      const { skill, verdict } = await evolveSkill({
        skill: 'Start.', strategy: 'append-rules', data: ${JSON.stringify(rowsOf(24, { slices: 1 }))},
        agent: { module: './hooks.cjs#agent' }, proposer: { module: './hooks.cjs#proposer' },
      });
      console.log(JSON.stringify({ skill, verdict }));`,
  });
  const { stdout, code } = await project.node(['main.mjs']).ended;
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    { skill: 'Start.\n- Handle slice 0.\n', verdict: 'confirmed' },
  ]);
});
