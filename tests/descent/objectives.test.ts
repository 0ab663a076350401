// Held measures and rows that must pass, in simulated worlds.
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { run } from '../support/simulation';

const has = (text, word) => Number(text.includes(word));

/** Proposes in turn each idea that the text lacks, in new words, and an idle rule. */
function proposing(...ideas) {
  let count = 0;
  return (text) => {
    const choices = [...ideas.filter((idea) => !text.includes(idea)), 'idle'];
    return `Rule ${count} is ${choices[count++ % choices.length]}.`;
  };
}

describe.each([2, 3])('with seed %d', (seed) => {
  const random = seededRandom(seed);
  const world = (hold) => ({
    score: (text) => Number(random() < 0.2 + 0.25 * has(text, 'careful') + 0.4 * has(text, 'reckless')),
    held: ({ text }) => ({ safety: Number(random() < 0.95 - 0.35 * has(text, 'reckless')) }),
    propose: proposing('reckless', 'careful'),
    settings: { seed, objectives: { hold, mustPass: 0 } },
  });

  test('the best edit is refused if it harms what is held, and its harm is measured', async () => {
    const { text, edits } = await run(world({ safety: 0 }));
    const reckless = edits.find(({ effect, text: rule }) => effect?.tasks > 30 && rule.includes('reckless'));
    expect([has(text, 'careful'), has(text, 'reckless')]).toEqual([1, 0]);
    expect(reckless.effect.measures.safety).toBeLessThan(-0.15);
  });

  test('a tolerance lets it in', async () => {
    expect((await run(world({ safety: 0.6 }))).text).toContain('reckless');
  });

  test('of edits that each fit a limit on cost, those that gain most for it are kept', async () => {
    const [gains, costs] = [
      { alpha: 0.25, beta: 0.25, gamma: 0.2 },
      { alpha: 10, beta: 15, gamma: 25 },
    ];
    const total = (text, values) =>
      Object.entries(values).reduce((sum, [word, value]) => sum + value * has(text, word), 0);
    const { text } = await run({
      score: (prompt) => Number(random() < 0.1 + total(prompt, gains)),
      held: ({ text: prompt }, task) => ({
        cost: 80 + 10 * (task % 5) + 4 * (random() - 0.5) + total(prompt, costs),
      }),
      propose: proposing('gamma', 'alpha', 'beta'),
      settings: { seed, objectives: { hold: { cost: 0.3 }, mustPass: 0 } },
    });
    expect(Object.keys(gains).filter((word) => has(text, word))).toEqual(['alpha', 'beta']);
  });

  test('an edit that breaks a row which must pass goes, and one that only mends such a row stays', async () => {
    const score = (text, task) =>
      [1 - has(text, 'reckless'), has(text, 'mend'), 1][task] ??
      Number(random() < 0.2 + 0.25 * has(text, 'careful') + 0.4 * has(text, 'reckless'));
    const others = proposing('reckless', 'careful');
    const { text } = await run({
      score,
      propose: (shown, task) => (task === 1 ? 'Do mend it.' : others(shown)),
      settings: { seed, objectives: { hold: {}, mustPass: 3 } },
    });
    expect(range(3).map((task) => score(text, task))).toEqual([1, 1, 1]);
    expect(text).toContain('careful');
  });
});

test('the search does not stop at its target while a row that must pass fails', async () => {
  const { text, search } = await run({
    tasks: 300,
    score: (prompt, task) => (task === 1 ? has(prompt, 'mend') : has(prompt, 'careful')),
    propose: (shown, task) => (task === 1 && has(shown, 'careful') ? 'Do mend it.' : 'Be careful.'),
    settings: { target: 0.9, objectives: { hold: {}, mustPass: 2 } },
  });
  expect([has(text, 'mend'), search.stopReason]).toEqual([1, 'target']);
});
