// Five weekly runs on one library with nothing to learn: how often is a gain confirmed all the same?
import { range } from '../../dist/core/collections.js';
import { seededRandom } from '../../dist/core/random.js';
import { InMemorySearch } from '../../dist/core/search/in-memory.js';
import { analyseLook, isConfirmed } from '../../dist/core/statistics/confirmation.js';
import { charged, rowsOfLook } from '../../dist/core/statistics/looks.js';
import { placeTasks, sizesOf, tasksBySplit } from '../../dist/core/tasks/splits.js';
import { newExperiment } from '../../dist/methods/descent/experiment.js';
import { descend } from '../../dist/methods/descent/search.js';
import { DEFAULTS } from '../engine/in-memory.mjs';
import { printHeader, printRow } from './measure.mjs';

const WEEKS = 5;
const FIRST_ROWS = 200;
const SEARCH_CALLS = 200;
const RATIOS = { train: 0.5, validation: 0.25, test: 0.25 };

/** Whether each week's run confirmed a gain. Luck is fixed by the task and the text, so a look at old rows repeats. */
async function series(seed, rowsAdded) {
  const score = (text, { identity }) => Number(seededRandom(seed, identity, text)() < 0.5);
  let [stable, dev, splits, charges, looks] = ['', '', new Map(), new Map(), 0];
  const confirmed = [];
  for (const week of range(WEEKS)) {
    const tasks = range(FIRST_ROWS + week * rowsAdded).map((row) => ({ identity: `row ${row}` }));
    ({ splits } = placeTasks(tasks, splits, RATIOS, seed));
    const lists = tasksBySplit(tasks, splits, seed);
    const searched = [...lists.train, ...lists.validation];
    const search = new InMemorySearch({
      contents: { text: dev },
      rules: { text: { strategy: 'append-rules', frozen: false, maxChars: 32_000 } },
      sizes: sizesOf(lists),
      settings: { ...DEFAULTS, seed },
      slots: 8,
      calls: SEARCH_CALLS,
      score: ({ text }, task) => score(text, searched[task]),
      propose: (_, { number }) => ({ texts: { text: `Idle rule ${week}.${number}` }, breaking: false }),
    });
    await descend(search, newExperiment(search.guidance.head), {});
    // A run that changes nothing takes no look, and that would flatter the rate. So the user adds a line each week.
    dev = `${search.contents.text}- Note of week ${week}\n`;

    const look = rowsOfLook(
      lists.test.map(({ identity }) => identity),
      charges,
    );
    const pairs = lists.test.map((task) => ({
      ...task,
      before: score(stable, task),
      after: score(dev, task),
    }));
    const terms = { look: ++looks, level: look.level, isFresh: ({ identity }) => !charges.has(identity) };
    const isGain = isConfirmed(analyseLook(pairs, terms, seededRandom(seed, week)));
    charges = charged(charges, look);
    if (isGain) stable = dev;
    confirmed.push(isGain);
  }
  return confirmed;
}

export async function weeks({ seeds = 200 }) {
  printHeader('Rows added a week', 'Series', 'Runs confirmed', 'Series with any');
  for (const rowsAdded of [0, 200]) {
    const all = [];
    for (const seed of range(seeds, 1)) all.push(await series(seed, rowsAdded));
    const share = (flags) => `${flags.filter(Boolean).length} of ${flags.length}`;
    printRow(rowsAdded, seeds, share(all.flat()), share(all.map((runs) => runs.includes(true))));
  }
}
