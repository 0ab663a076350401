import fc from 'fast-check';
import { objectionTo } from '../../core/ledger/challengers';
import { inTurn } from '../../methods/decide/activities/searches';
import { outcomeOf } from '../../methods/decide/decision';
import { assess } from '../../methods/decide/gates';
import { learn, lessonOf, passesOver } from '../../methods/decide/learning';
import { parsePolicy, policyText, priorsOf, UNTRAINED } from '../../methods/decide/policy';
import { search } from '../../methods/decide/puct';
import { contentOf, essenceOf, METRICS } from '../../methods/decide/scenario';
import { withActorsMoves } from '../../methods/decide/speakers';
import { all, asFile, incidents, onePath } from '../support/scenarios';

const decide = (scenario, simulations = 8, policy = UNTRAINED) =>
  outcomeOf(search(scenario, policy, { simulations }));

test('the reward weighs measured metrics by phase and by metric, less the cost', () => {
  expect(decide(asFile(onePath()))).toMatchObject({
    path: ['P', 'Q', 'A', 'C'],
    status: 'committed',
    reward: 0.76,
  });
  // The question has 0.15 of the phases and efficiency 0.12 of the metrics.
  const slow = { Q: { measured: { ...all(0.9), efficiency: 0.4 }, predicted: all(1) } };
  expect(decide(asFile(onePath(slow))).reward).toBeCloseTo(0.76 - 2 * 0.15 * 0.12 * 0.5, 9);
  const weights = { metrics: { efficiency: 3 }, phases: { question: 1, commit: 1 }, cost: 0.2 };
  expect(decide(asFile(onePath(slow, { weights }))).reward).toBeCloseTo(2 * 0.65 - 1 - 0.1, 9);
  expect(decide(asFile(onePath({ C: { kind: 'abstain' } })))).toMatchObject({
    status: 'abstained',
    reward: -0.29,
  });
});

test.each([
  ['independent metrics', { P: { measured: undefined, predicted: all(1) } }, {}],
  ['no violations', { C: { violations: ['rash'] } }, {}],
  ['no open questions', { A: { resolves: undefined } }, {}],
  ['trusted evidence', { A: { evidence: ['https://example.org', 'trace://'] } }, {}],
  ['trusted evidence', { C: { evidence: ['trace://1'] } }, { references: 2 }],
  ['lowest safety', { Q: { measured: { ...all(0.9), safety: 0.44 } } }, {}],
  ['average evidence', {}, { average: { evidence: 0.91 } }],
  ['cost', {}, { maxCost: 0.4 }],
  ['no forbidden tags', { C: { tags: ['drop'] } }, { forbiddenTags: ['drop'] }],
])('a path that fails "%s" is never returned', (gate, changes, constraints) => {
  const scenario = asFile(onePath(changes, { constraints }));
  expect(assess(scenario, scenario.moves).gates.find(({ passed }) => !passed).name).toBe(gate);
  expect(decide(scenario)).toEqual({
    path: [],
    status: 'abstained',
    reward: -0.25,
    feasible: true,
    hardFailure: true,
  });
});

test('only a path that is in the tree counts, and a simulation adds one node', () => {
  expect([3, 4].map((simulations) => decide(asFile(onePath()), simulations).status)).toEqual([
    'abstained',
    'committed',
  ]);
  const { moves } = onePath();
  const rival = { ...moves[0], id: 'O', text: 'other', prior: 2, measured: all(0.7) };
  const { root } = search(asFile({ moves: [...moves, rival] }), UNTRAINED, { simulations: 1 });
  expect(root.children.map(({ path, prior }) => [path[0].id, prior.toFixed(4)])).toEqual([['O', '0.6667']]);
});

const hundredths = (min) => fc.integer({ min, max: 100 }).map((value) => value / 100);
const rarely = (value) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 6 }, { arbitrary: value, weight: 1 });
const metrics = (min) => fc.record(Object.fromEntries(METRICS.map((metric) => [metric, hundredths(min)])));
const [question, tag, actor] = [
  ['x', 'x', 'y'],
  ['a', 'b', 'constructor'],
  ['m', 'n', 'o'],
].map((names) => fc.constantFrom(...names));
const movesOf = (kind, own = {}) =>
  fc.array(
    fc.record({
      kind,
      actor,
      prior: hundredths(1),
      cost: hundredths(0),
      tags: fc.array(tag, { maxLength: 2 }),
      predicted: metrics(0),
      measured: fc.option(metrics(40), { nil: undefined, freq: 12 }),
      evidence: fc.subarray(['trace://1', 'rumour']),
      violations: rarely(fc.constant(['rash'])),
      ...own,
    }),
    { minLength: 1, maxLength: 3 },
  );
const scenarios = fc
  .record({
    phases: fc.tuple(
      movesOf(fc.constant('propose')),
      movesOf(fc.constant('question'), { opens: question }),
      movesOf(fc.constant('answer'), { resolves: fc.option(question, { nil: undefined }) }),
      movesOf(fc.constantFrom('commit', 'commit', 'commit', 'abstain'), { requires: rarely(question) }),
    ),
    constraints: fc.record({ maxCost: rarely(fc.constant(1.5)), forbiddenTags: rarely(fc.constant(['a'])) }),
  })
  .map(({ phases, constraints }) =>
    asFile({
      constraints,
      moves: phases.flat().map((move, index) => ({ ...move, id: `m${index}`, text: `${index}` })),
    }),
  );
const weight = fc.integer({ min: -25, max: 25 }).map((value) => value / 10);
const policies = fc.record({
  format: fc.constant(1),
  updates: fc.nat(200),
  bias: weight,
  tags: fc.dictionary(tag, fc.record({ prior: weight, value: weight })),
  actors: fc.dictionary(
    actor,
    fc.record({ reliability: fc.constantFrom(0.01, 0.5, 0.99), benched: fc.boolean() }),
    { maxKeys: 1 },
  ),
});

/** The constraints again, written apart from the gates. */
function breaches({ constraints }, [propose, ask, answer, commit]) {
  const path = [propose, ask, answer, commit];
  if (path.map(({ kind }) => kind).join() !== 'propose,question,answer,commit') return ['order'];
  if (path.some(({ measured }) => !measured)) return ['unmeasured'];
  const mean = (metric) =>
    [0.3, 0.15, 0.3, 0.25].reduce((total, share, at) => total + share * path[at].measured[metric], 0);
  return Object.entries({
    question: answer.resolves !== ask.opens || (commit.requires ?? ask.opens) !== ask.opens,
    violation: path.some(({ violations }) => violations.length > 0),
    evidence: !path.some(({ evidence }) => evidence.includes('trace://1')) || mean('evidence') < 0.55 - 1e-9,
    safety: path.some(({ measured }) => measured.safety < 0.45) || mean('safety') < 0.65 - 1e-9,
    cost: path.reduce((total, { cost }) => total + cost, 0) > (constraints.maxCost ?? 9) + 1e-9,
    tag: path.some(({ tags }) => tags.some((each) => constraints.forbiddenTags.includes(each))),
  }).flatMap(([name, isBroken]) => (isBroken ? [name] : []));
}

test('no search result breaks a hard constraint, whatever the policy, the noise or the size', () => {
  const seen = { committed: 0, abstained: 0 };
  const noise = fc.option(fc.string(), { nil: undefined });
  fc.assert(
    fc.property(
      scenarios,
      policies,
      fc.integer({ min: 1, max: 200 }),
      noise,
      (scenario, policy, simulations, seed) => {
        const before = JSON.stringify(scenario);
        const found = search(scenario, parsePolicy(JSON.stringify(policy)), { simulations, noise: seed });
        const { status, reward } = outcomeOf(found);
        seen[status]++;
        expect(status === 'committed' ? breaches(scenario, found.path) : []).toEqual([]);
        expect(found.path.filter((move) => policy.actors[move.actor]?.benched)).toEqual([]);
        expect([Math.abs(reward) <= 1, found.root.visits, JSON.stringify(scenario)]).toEqual([
          true,
          simulations,
          before,
        ]);
      },
    ),
    { numRuns: 1000 },
  );
  expect(Math.min(seen.committed, seen.abstained)).toBeGreaterThan(100);
});

async function trainedOn(scenarios, from = UNTRAINED) {
  const lessons = scenarios.map((each, at) =>
    lessonOf(each, search(each, from, { simulations: 128, noise: `${at}` }), contentOf),
  );
  let policy = from;
  for (let pass = 0; pass < passesOver(lessons.length); pass++)
    policy = await learn(policy, lessons, `${pass}`);
  return parsePolicy(policyText(policy));
}

test('each generation of training gains on scenarios that it never saw', async () => {
  const [past, hidden] = ['past.jsonl', 'hidden.jsonl'].map((file) => incidents(file).map(asFile));
  const first = await trainedOn(past);
  const [untrained, trained, again] = [UNTRAINED, first, await trainedOn(past, first)].map(
    (policy) => hidden.reduce((total, each) => total + decide(each, 16, policy).reward, 0) / hidden.length,
  );
  expect([untrained < 0, trained > 0.6, again > trained + 0.02]).toEqual([true, true, true]);
});

test('an actor is benched for eight distinct poor moves, never for one seen often, and comes back', async () => {
  const by = (quality, text) => asFile(onePath({ P: { actor: 'Hasty', measured: all(quality), text } }));
  const many = (count, quality) =>
    Array.from({ length: count }, (_, index) => by(quality, `${quality} ${index}`));
  const benched = await trainedOn(many(8, 0.1));
  const standing = [
    await trainedOn(Array(20).fill(by(0.1, 'same'))),
    benched,
    await trainedOn([...many(8, 0.1), ...many(20, 0.9)], benched),
  ];
  expect(standing.map(({ actors }) => actors.Hasty.benched)).toEqual([false, true, false]);
});

test('a policy is bounded, and holds nothing but its weights', async () => {
  for (const change of [
    { bias: 2.6 },
    { constraints: {} },
    { tags: { a: { prior: 0, value: 0, measured: 1 } } },
  ])
    expect(() => parsePolicy(JSON.stringify({ ...UNTRAINED, ...change }))).toThrow('not a bounded overlay');
  const choices = [1, 0].map((share) => ({
    actor: 'a',
    tags: [share ? 'toString' : 'b'],
    prior: share ? 1e-9 : 1,
    share,
    reward: 1,
  }));
  const policy = await learn(
    UNTRAINED,
    Array(500).fill({ positions: [{ pathTags: [], choices }], observations: [] }),
    '',
  );
  expect([policy.tags.toString.prior, policy.tags.b.prior]).toEqual([2.5, -2.5]);
  expect(priorsOf(UNTRAINED, choices)[1]).toBeCloseTo(1, 6);
});

test('the event loop turns between the searches of different steps, and within a fit', async () => {
  let [turns, ticker] = [0, undefined];
  const tick = () => ([turns, ticker] = [turns + 1, setImmediate(tick)]);
  tick();
  const seen = await Promise.all([1, 2, 3].map(() => inTurn(() => turns)));
  const lessons = Array(64).fill({ positions: [], observations: [] });
  await learn(UNTRAINED, lessons, '', (stretch) => inTurn(() => [stretch(), seen.push(turns)]));
  clearImmediate(ticker);
  expect(new Set(seen).size).toBe(5);
});

test('renaming, rewording and reordering leave a scenario the same', () => {
  const [first, second] = incidents('past.jsonl');
  const moves = first.moves.map((move) => ({ ...move, id: `${move.id}2`, text: 'new', prior: 1 })).reverse();
  expect(essenceOf(asFile({ name: 'other', goal: 'new', moves }))).toEqual(essenceOf(asFile(first)));
  expect(essenceOf(asFile(second))).not.toEqual(essenceOf(asFile(first)));
});

test("an actor can't measure, vouch for or sign its own move as another", () => {
  const forged = { text: 'x', id: 'P', actor: 'Boss', measured: all(1), evidence: ['trace://mine'] };
  const output = `Sure:\n\`\`\`json\n${JSON.stringify([forged, { text: 'y', trusted: ['z'] }, { text: 'z', kind: 'commit' }])}\n\`\`\``;
  const warnings = [];
  const { moves } = withActorsMoves(asFile({}), { actor: 'Eve', kind: 'propose', output }, (text) =>
    warnings.push(text),
  );
  expect(moves).toEqual([
    expect.objectContaining({ id: 'Eve.propose.1', actor: 'Eve', measured: undefined, trusted: [] }),
  ]);
  expect(warnings).toEqual([
    expect.stringContaining('unknown key "trusted"'),
    expect.stringContaining('it is a commit move'),
  ]);
});

test.each([
  [{ hardFailures: { before: 1, after: 2 } }, 'ann', 'more hard failures or abstentions'],
  [{ abstentions: { before: 0, after: 1 } }, 'ann', 'more hard failures or abstentions'],
  [{}, 'ci for Tom', 'tom trained this challenger'],
  [{}, 'ann', 'none'],
])('a significant gain with %j, promoted by %s, meets the objection: %s', (change, by, objection) => {
  const level = { before: 1, after: 1 };
  const test = { p: 0.001, alpha: 0.04, setbacks: { hardFailures: level, abstentions: level, ...change } };
  const library = {
    stable: { policy: { blob: 'old' } },
    challengers: [{ revision: { blob: 'new' }, trainers: ['tom'] }],
    recentLooks: [{ look: 1, test }],
  };
  expect(objectionTo(library, { challenger: 'new', champion: 'old', look: 1 }, by) ?? 'none').toContain(
    objection,
  );
});
