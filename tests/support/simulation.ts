// Descent on the in-memory `Search`, in a simulated world.
import { InMemorySearch } from '../../core/search/in-memory';
import { newExperiment } from '../../methods/descent/experiment';
import { descend } from '../../methods/descent/search';

export function searchIn({
  strategy = 'append-rules',
  initial = '',
  tasks = 90,
  score,
  propose,
  settings,
  ...rest
}) {
  const validation = Math.floor(tasks / 3);
  return new InMemorySearch({
    contents: { text: initial },
    rules: { text: { strategy, frozen: false, maxChars: 100_000 } },
    sizes: { train: tasks - validation, validation, test: 0 },
    settings: {
      editable: ['text'],
      gated: [],
      seed: 1,
      solvedAt: 0.999,
      target: 1,
      lag: 3,
      probation: true,
      policies: { sampling: 'round-robin', fusion: 'union' },
      ...settings,
    },
    slots: 4,
    calls: 900,
    score: ({ text }, task) => score(text, task),
    propose: ({ text }, step) => ({
      texts: { text: propose(text, step.failures[0]?.task, step) },
      breaking: false,
    }),
    ...rest,
  });
}

export async function run(world, options) {
  const search = searchIn(world);
  await descend(search, newExperiment(search.guidance.head), options);
  const edits = [...search.settled.values()].map(({ card, ...settled }) => ({
    text: search.records[card].proposal.texts.text,
    ...settled,
  }));
  return { search, text: search.contents.text, edits };
}
