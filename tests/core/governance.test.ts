import { range } from '../../core/collections';
import { brokenBy, layerOf, missingAdapters } from '../../core/governance/layers';
import { chanceOfPassing, isVetoed, trustAfter } from '../../core/governance/verifier';
import { EMPTY_LIBRARY, splitsContract } from '../../core/ledger/library';
import { byUrgency } from '../../core/merge/audits';
import { enter, isNext, lineUp, release } from '../../core/merge/gate';
import { seededRandom } from '../../core/random';
import { appendRules } from '../../core/strategies/append-rules';
import { startingPoints } from '../../core/ledger/starting-point';

const CHAIN = { a: { dependsOn: [] }, b: { dependsOn: ['a'] }, c: { dependsOn: ['b'] } };
const breaking = (...ids) => ({ breaking: true, edits: ids.map((artifact) => ({ artifact })) });

test('layers', () => {
  expect(
    [{ blastRadius: 0.3 }, { blastRadius: 0.31 }, { blastRadius: 1, frozen: true }].map(layerOf),
  ).toEqual(['L2', 'L1', 'L0']);
});

test('an adapter breaks no contract of its own', () => {
  expect([
    missingAdapters(breaking('a'), CHAIN),
    missingAdapters(breaking('a', 'b'), CHAIN),
    brokenBy(breaking('a', 'b'), CHAIN),
  ]).toEqual([['b'], [], ['a']]);
});

test("a promotion can't leave a dependant behind on the old contract", () => {
  const library = { declarations: CHAIN, stable: { a: { contract: 1 }, b: { contract: 1 } } };
  expect(
    [{ a: { contract: 2 } }, { a: { contract: 2 }, b: { contract: 1 } }, { a: { contract: 1 } }].map((head) =>
      splitsContract(library, head),
    ),
  ).toEqual([true, false, false]);
});

test('the learned verifier finds the feature that predicts the oracle, on pools that it has not seen', () => {
  const random = seededRandom('verifier');
  const sample = () => {
    const features = range(6).map(() => 2 * random() - 1);
    return { features, passed: features[3] > 0.2 };
  };
  const [known, unseen] = [range(80).map(sample), range(200).map(sample)];
  const chanceOf = chanceOfPassing(known);
  expect(unseen.filter(({ features, passed }) => chanceOf(features) > 0.5 === passed).length).toBeGreaterThan(
    180,
  );
  const hopeless = [0, 0, 0, -1, 0, 0];
  expect([
    isVetoed(known, hopeless, 0),
    isVetoed(known, hopeless, 3),
    isVetoed(known.slice(0, 11), hopeless, 0),
  ]).toEqual([true, false, false]);
});

test('audits are ordered by blast radius × uncertainty ÷ trust', () => {
  const library = {
    ...EMPTY_LIBRARY,
    declarations: { wide: { blastRadius: 0.3 }, narrow: { blastRadius: 0.1 }, shady: { blastRadius: 0.1 } },
    trust: { shady: trustAfter(trustAfter(1, false), false) },
    oracleSamples: range(20).map((index) => ({ features: [index % 2 ? 1 : -1], passed: index % 2 === 1 })),
  };
  const audits = [
    ['wide', 1],
    ['narrow', -1],
    ['wide', -1],
    ['shady', -1],
  ].map(([id, feature], commit) => ({ commit, artifacts: [id], features: [feature] }));
  expect(byUrgency(library, audits).map(({ commit }) => commit)).toEqual([3, 2, 1, 0]);
});

test('the gate is first come, first served, and a late release frees nothing', () => {
  const [gate, places, turns] = [{ queue: [] }, ['a', 'b', 'c'].map((run) => ({ run, pool: 'p' })), []];
  for (const epoch of range(6)) {
    lineUp(gate, places);
    const next = places.find((place) => isNext(gate, place));
    enter(gate, next, epoch);
    release(gate, next.run, epoch - 1);
    turns.push(gate.holder.run);
    release(gate, next.run, epoch);
  }
  expect(turns.join('')).toBe('abcabc');
});

test('a reverted rule takes all of its lines out, and no other', () => {
  expect(
    appendRules.apply('- One\r\n- Two\r\nlines\r\n- Two\r\n', [{ key: 'two\nlines', after: null }]),
  ).toBe('- One\r\n- Two\r\n');
});

test("one config's edit does not make another's old file look new", () => {
  const library = {
    stable: {},
    dev: { a: { version: 7, blob: 'evolved' } },
    sources: { 'a/first': 'edited', 'a/second': 'original' },
  };
  const startOf = (name, source) => startingPoints(library, { name, artifacts: { a: { source } } }).a.from;
  expect([
    startOf('second', 'original'),
    startOf('third', 'original'),
    startOf('first', 'original'),
    startOf('third', 'new'),
  ]).toEqual(['dev', 'dev', 'file', 'file']);
});
