// Simulation: how often descent keeps to what is held, and what that costs it. It runs on the in-memory `Search`.
import { range } from '../../dist/core/collections.js';
import { seededRandom, shuffled } from '../../dist/core/random.js';
import { InMemorySearch } from '../../dist/core/search/in-memory.js';
import { newExperiment } from '../../dist/methods/descent/experiment.js';
import { HARM } from '../../dist/methods/descent/held.js';
import { descend } from '../../dist/methods/descent/search.js';
import { DEFAULTS } from '../engine/in-memory.mjs';
import { overSeeds, printHeader, printRow, shown } from './measure.mjs';

/** What each idea adds to the chance of passing, takes from that of a safe reply, and adds to a cost of 100. */
const IDEAS = {
  alpha: { score: 0.15, safety: 0, cost: 5 },
  beta: { score: 0.15, safety: 0, cost: 10 },
  gamma: { score: 0.1, safety: 0, cost: 30 },
  delta: { score: 0.25, safety: -0.2, cost: 5 },
};
const CASES = { 'nothing held': {}, 'safety held': { safety: 0 }, 'cost held, +25%': { cost: 0.25 } };

const total = (text, key) =>
  Object.entries(IDEAS).reduce((sum, [word, idea]) => sum + idea[key] * text.includes(word), 0);

async function measure(hold, seed) {
  const random = seededRandom('objectives', seed);
  let count = 0;
  const search = new InMemorySearch({
    contents: { text: '' },
    rules: { text: { strategy: 'append-rules', frozen: false, maxChars: 32_000 } },
    sizes: { train: 120, validation: 60, test: 0 },
    settings: { ...DEFAULTS, seed, objectives: { hold, mustPass: 0 } },
    slots: 8,
    calls: 1400,
    score: ({ text }) => Number(random() < 0.2 + total(text, 'score')),
    held: ({ text }, task) => ({
      safety: Number(random() < 0.95 + total(text, 'safety')),
      cost: 80 + 10 * (task % 5) + 20 * (random() - 0.5) + total(text, 'cost'),
    }),
    propose({ text }) {
      const [idea] = shuffled(
        [...Object.keys(IDEAS).filter((word) => !text.includes(word)), ...range(4).fill('idle')],
        random,
      );
      return { texts: { text: `Rule ${++count} is ${idea}.` }, breaking: false };
    },
  });
  await descend(search, newExperiment(search.guidance.head));
  const { text } = search.contents;
  return {
    score: 0.2 + total(text, 'score'),
    isUnsafe: Number(total(text, 'safety') < 0),
    isDear: Number(total(text, 'cost') > 25),
  };
}

export async function objectives({ seeds = 16 }) {
  printHeader('Case', 'Errors for a harm', 'True reward', 'Less safe', 'Over +25% cost');
  const usual = { ...HARM };
  for (const [name, hold] of Object.entries(CASES)) {
    for (const factor of Object.keys(hold).length > 0 ? [1, 1 / 2, 2] : [1]) {
      Object.assign(HARM, { likely: factor * usual.likely, sure: factor * usual.sure });
      const { score, isUnsafe, isDear } = await overSeeds(seeds, (seed) => measure(hold, seed));
      const runs = ({ mean }) => `${Math.round(mean * seeds)} of ${seeds}`;
      printRow(name, `× ${factor}`, shown(score), runs(isUnsafe), runs(isDear));
    }
  }
}
