// Simulated worlds whose truth is known. They measure an engine, not a model's ability to reflect.
// An artifact is a set of words: rule-S, memo-T, trick-T, harm-N and idle-N. Task i is in slice i mod S.

const NOISY = {
  tasks: 600,
  slices: 12,
  base: [0.1, 0.3, 0.5],
  solved: 0.9,
  proposals: { rule: 0.25, idle: 0.3, memo: 0.25, harm: 0.2 },
};

export const WORLDS = {
  clean: { tasks: 480, slices: 24, base: [0], solved: 1, proposals: { rule: 1 } },
  noisy: NOISY,
  /** As with a real model, no two proposals have the same words. */
  reworded: { ...NOISY, rewords: true },
  barren: { tasks: 200, slices: 10, base: [0.5], solved: 0.5, proposals: { idle: 1 } },
  /** Each proposal is the whole text on one line in a new order, and one in ten forgets a word. */
  rewrite: { ...NOISY, rewrites: true, forgets: 0.1 },
  /** Good edits are rare, and most of those that fix their own task harm the rest. */
  hostile: { ...NOISY, slices: 6, proposals: { rule: 0.08, idle: 0.17, trick: 0.25, harm: 0.5 } },
};

const OWN_TASK = 0.95;
const COST_TO_OTHERS = { memo: 0.99, trick: 0.92, harm: 0.92 };

export function tasksOf(world) {
  return Array.from({ length: world.tasks }, (_, index) => ({ input: `task ${index}`, expected: 'pass' }));
}

export function taskNumber(input) {
  return Number(/task (\d+)/.exec(input)[1]);
}

function wordsIn(text) {
  return new Set(text.match(/\b(?:rule|memo|trick|harm|idle)-\d+/g));
}

function unseenChance(world, words, task) {
  const base = world.base[Math.floor(task / world.slices) % world.base.length];
  let chance = words.has(`rule-${task % world.slices}`) ? world.solved : base;
  for (const word of words) chance *= COST_TO_OTHERS[word.split('-')[0]] ?? 1;
  return chance;
}

export function chanceOfPassing(world, text, task) {
  const words = wordsIn(text);
  return words.has(`memo-${task}`) || words.has(`trick-${task}`)
    ? OWN_TASK
    : unseenChance(world, words, task);
}

/** The mean chance on tasks that no proposal was written for. */
export function trueReward(world, text) {
  const [words, kinds] = [wordsIn(text), world.slices * world.base.length];
  let total = 0;
  for (let task = 0; task < kinds; task++) total += unseenChance(world, words, task);
  return total / kinds;
}

export function proposalFor(world, text, task, random) {
  let left = random();
  const [kind] = Object.entries(world.proposals).find(([, share]) => (left -= share) < 1e-12);
  const subject = { rule: task % world.slices, memo: task, trick: task }[kind] ?? Math.floor(random() * 1e9);
  const word = `${kind}-${subject}`;
  if (world.rewords) return `${word} (wording ${Math.floor(random() * 1e9)})`;
  if (!world.rewrites) return word;
  const kept = [...wordsIn(text)];
  if (random() < world.forgets) kept.splice(Math.floor(random() * kept.length), 1);
  return [...new Set([...kept, word])]
    .map((each) => [random(), each])
    .sort(([a], [b]) => a - b)
    .map(([, each]) => each)
    .join(' ');
}
