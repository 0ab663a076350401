// Descent on the in-memory `Search`, with the sealed test that a durable run would end with.
import { testTaskCount } from '../../dist/core/budget/reserves.js';
import { range } from '../../dist/core/collections.js';
import { seededRandom, shuffled } from '../../dist/core/random.js';
import { InMemorySearch } from '../../dist/core/search/in-memory.js';
import { analyseLook, isConfirmed } from '../../dist/core/statistics/confirmation.js';
import { newExperiment } from '../../dist/methods/descent/experiment.js';
import { descend } from '../../dist/methods/descent/search.js';
import { latency } from '../worlds/serve.mjs';

export const DEFAULTS = {
  editable: ['text'],
  gated: [],
  solvedAt: 0.999,
  target: 1,
  lag: 3,
  probation: true,
  policies: { sampling: 'round-robin', fusion: 'union' },
};

export async function runInMemory(world, { slots = 8, calls = world.calls, seed, tuning }) {
  const random = seededRandom('world', seed);
  const order = shuffled(range(world.tasks), seededRandom('split', seed));
  const quarter = Math.floor(world.tasks / 4);
  const sizes = { train: world.tasks - 2 * quarter, validation: quarter, test: quarter };
  const tested = order.slice(-quarter).slice(0, testTaskCount({ confirm: true, budget: { calls } }, sizes));
  const search = new InMemorySearch({
    contents: { text: '' },
    rules: {
      text: { strategy: world.rewrites ? 'single-slot' : 'append-rules', frozen: false, maxChars: 32_000 },
    },
    sizes,
    settings: { ...DEFAULTS, seed },
    slots,
    calls: calls - 2 * tested.length,
    score: ({ text }, task) => world.score(text, order[task], random),
    propose: ({ text }, { failures }) => ({
      texts: { text: world.propose(text, order[failures[0].task], random) ?? '' },
      breaking: false,
    }),
    duration: () => latency(1, random),
  });
  await descend(search, newExperiment(search.guidance.head), { tuning });

  const { text } = search.contents;
  const pairOn = (task) => ({
    before: world.score('', task, random),
    after: world.score(text, task, random),
  });
  const test =
    text === ''
      ? undefined
      : analyseLook(tested.map(pairOn), { look: 1, level: 1, isFresh: () => true }, random);
  return {
    text,
    reported: test?.after ?? search.score.value,
    confirmed: test !== undefined && isConfirmed(test),
    calls: search.calls + 2 * (test?.tasks ?? 0),
    search,
  };
}
