import { sum } from 'es-toolkit/math';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { asTally, effectOf } from '../../core/statistics/effect';
import { chanceOfGain, meanGain } from '../../core/statistics/tally';
import { creditEdits } from '../../methods/descent/credit';
import { newExperiment, newFactor } from '../../methods/descent/experiment';
import { TUNING } from '../../methods/descent/tuning';

/** `rollouts` are [task, edits, score]. Gives each edit's measurement once the variances have settled. */
function measured(edits, rollouts, seen = []) {
  const experiment = newExperiment({ text: { version: 1 } });
  experiment.factors = edits.map((id) =>
    newFactor(experiment, { id, seen, kind: id === 'examples' ? id : 'instruction' }, 'live'),
  );
  experiment.samples = rollouts.map(([task, switched, score]) => ({
    age: 0,
    switched,
    tasks: [task],
    scores: [score],
  }));
  for (let fit = 0; fit < 12; fit++) creditEdits(experiment, true, TUNING);
  return experiment.factors.map((factor) => factor.measured);
}

test('about 19 intervals in 20 hold the true effect, among tasks of very different ease', () => {
  const effects = { a: 0.15, b: 0, c: -0.1, d: 0.05 };
  const hits = range(30).flatMap((seed) => {
    const random = seededRandom('coverage', seed);
    const rollouts = range(300).map((index) => {
      const edits = Object.keys(effects).filter(() => random() < 0.5);
      const chance = 0.1 + ((index % 50) / 50) * 0.7 + sum(edits.map((edit) => effects[edit]));
      return [index % 50, edits, Number(random() < chance)];
    });
    return measured(Object.keys(effects), rollouts)
      .map(effectOf)
      .map(
        ({ interval: [low, high] }, at) =>
          low <= Object.values(effects)[at] && Object.values(effects)[at] <= high,
      );
  });
  expect(hits.filter(Boolean).length / hits.length).toBeGreaterThan(0.9);
  expect(hits).toContain(false);
});

const pairOn = (task, fixed) => [
  [task, [], 0],
  [task, ['a'], Number(fixed)],
];

test('one task is one unit of evidence, however often it is repeated', () => {
  const others = range(20, 1).flatMap((task) => pairOn(task, false));
  const [once, often] = [1, 30].map(
    (times) => measured(['a'], [...range(times).flatMap(() => pairOn(0, true)), ...others])[0],
  );
  expect(often.gain).toBeCloseTo(once.gain, 1);
  expect(effectOf(often).interval[0]).toBeLessThan(0);
});

test('an edit gets no credit on the tasks that its proposer saw', () => {
  const rollouts = range(20).flatMap((task) => pairOn(task, task < 10));
  expect(measured(['a'], rollouts)[0]).toMatchObject({ gain: expect.closeTo(0.5, 1), tasks: 20 });
  expect(measured(['a'], rollouts, range(10))[0]).toMatchObject({ gain: expect.closeTo(0, 1), tasks: 10 });
});

test('an idle edit that mostly ran beside worked examples gets none of their large effect', () => {
  const rollouts = range(16).flatMap((task) => {
    const [beside, apart] = task < 12 ? [['idle'], []] : [[], ['idle']];
    return [
      [task, ['examples', ...beside], Number(task % 4 > 0)],
      [task, apart, Number(task % 4 > 2)],
    ];
  });
  const [examples, idle] = measured(['examples', 'idle'], rollouts);
  expect([examples.gain > 0.4, Math.abs(idle.gain) < 0.08]).toEqual([true, true]);
});

test('an estimate, told as a tally, shows the same gain with about the same certainty', () => {
  const tally = asTally({ gain: 0.1, error: 0.05, tasks: 200 }, 0.95);
  expect([meanGain(tally), chanceOfGain(tally), tally.after / tally.pairs]).toEqual([
    expect.closeTo(0.1, 6),
    expect.closeTo(0.977, 2),
    expect.closeTo(1, 6),
  ]);
});
