// Descent on the in-memory `Search`, in simulated worlds.
import { sum } from 'es-toolkit/math';
import { range } from '../../core/collections';
import { seededRandom } from '../../core/random';
import { newExperiment } from '../../methods/descent/experiment';
import { sift } from '../../methods/descent/measure';
import { descend } from '../../methods/descent/search';
import { run, searchIn } from '../support/simulation';

/** Each of three ideas adds 0.2 to the chance of passing, each harm takes 0.15, and no two proposals are worded alike. */
function diffuse(seed, write = (_, line) => line) {
  const random = seededRandom(seed);
  const ideasIn = (text) => new Set(text.match(/idea \d/g)).size;
  let count = 0;
  return {
    ideasIn,
    score: (text) => Number(random() < 0.2 + 0.2 * ideasIn(text) - 0.15 * (text.match(/harm/g) ?? []).length),
    propose(text) {
      const lacking = range(3).filter((idea) => !text.includes(`idea ${idea}`));
      const missing = lacking[Math.floor(random() * lacking.length)];
      const kind = [missing === undefined ? 'idle' : `idea ${missing}`, 'harm', 'idle'][count++ % 3];
      return write(text, `Rule ${count} is ${kind} here.`);
    },
  };
}

/** A task passes once its slice's rule is there, or a memo of it. */
function sliced(slices, propose) {
  return {
    score: (text, task) => Number(text.includes(`slice ${task % slices}.`) || text.includes(`memo ${task}.`)),
    propose,
  };
}

test.each([
  ['append-rules', undefined],
  ['keyed-rules', (_, line) => line.replace(' is', ':')],
  ['single-slot', (text, line) => `${text}\n${line}`],
])('with %s it keeps edits that each help a little, and no harmful one', async (strategy, write) => {
  const world = diffuse(strategy, write);
  const { search, text, edits } = await run({ ...world, strategy, initial: 'Be kind.' });
  expect([world.ideasIn(text), text.includes('harm'), text.startsWith('Be kind.')]).toEqual([3, false, true]);
  expect([search.stopReason, search.calls > 850, search.calls <= 900]).toEqual(['budget', true, true]);
  const ideas = edits.filter((edit) => edit.outcome === 'committed' && edit.text.includes('idea'));
  expect(ideas.filter(({ effect }) => effect.interval[0] > 0).length).toBeGreaterThanOrEqual(3);
});

test('the files of a folder, and two artifacts, are edited side by side', async () => {
  const search = searchIn({
    contents: { skill: JSON.stringify({ 'notes.md': { mode: 420, text: 'Mine.\n' } }), text: '' },
    rules: {
      skill: { strategy: 'file-tree', frozen: false, maxChars: 9999 },
      text: { strategy: 'append-rules', frozen: false, maxChars: 9999 },
    },
    settings: { editable: ['skill', 'text'] },
  });
  Object.assign(search.world, {
    score: (contents, task) => Number(contents[task % 2 ? 'text' : 'skill'].includes(`slice ${task % 4}.`)),
    propose({ skill }, { failures: [{ task }] }) {
      const rule = `Fix slice ${task % 4}.`;
      const edits = [{ path: 'notes.md', content: `${JSON.parse(skill)['notes.md'].text}${rule}\n` }];
      return { texts: task % 2 ? { text: rule } : { skill: JSON.stringify(edits) }, breaking: false };
    },
  });
  await descend(search, newExperiment(search.guidance.head));
  const notes = JSON.parse(search.contents.skill)['notes.md'].text;
  expect(notes.trim().split('\n').sort()).toEqual(['Fix slice 0.', 'Fix slice 2.', 'Mine.']);
  expect([search.stopReason, search.contents.text.match(/\d/g).sort()]).toEqual(['target', ['1', '3']]);
});

test('graded scores show an effect far smaller than pass and fail could', async () => {
  const random = seededRandom(2);
  let count = 0;
  const { text, edits } = await run({
    calls: 300,
    score: (prompt, task) => 0.4 + (task % 7) / 50 + (prompt.includes('good') ? 0.02 : 0) + random() / 50,
    propose: () => (++count === 3 ? 'A good rule.' : `Idle rule ${count}.`),
  });
  const { effect } = edits.find((edit) => edit.text === 'A good rule.');
  expect([text, Number(effect.effect.toFixed(2))]).toEqual([expect.stringContaining('A good rule.'), 0.02]);
  // Of dozens of idle rules, the luckiest may stay.
  expect(text.split('Idle').length - 1).toBeLessThanOrEqual(1);
});

test('two edits that work only together are both kept', async () => {
  const random = seededRandom('pair');
  const proposals = ['First half.', 'Second half.'];
  let count = 0;
  const { text } = await run({
    score: (prompt) => Number(random() < (proposals.every((half) => prompt.includes(half)) ? 0.8 : 0.2)),
    propose: () => proposals[count++] ?? `Idle rule ${count}.`,
  });
  expect(proposals.filter((half) => text.includes(half))).toEqual(proposals);
});

test.each([[true, 1], ...range(6, 1).map((seed) => [false, seed])])(
  'at the target no memo and no rule said twice is left (barrier: %s, seed %i)',
  async (barrier, seed) => {
    let count = 0;
    const search = searchIn({
      ...sliced(6, (_, task) => (count++ % 2 ? `memo ${task}.` : `Take ${count}: slice ${task % 6}.`)),
      settings: { seed },
    });
    // Each round is a search of its own, which goes on from the last one's checkpoint.
    let rounds = 0;
    while (!search.isOver) {
      search.asked = 0;
      await descend(search, search.saved ?? newExperiment(search.guidance.head), { barrier });
      rounds++;
    }
    expect(search.contents.text.match(/(?:slice|memo) \d+/g).sort()).toEqual(
      range(6).map((slice) => `slice ${slice}`),
    );
    expect([search.stopReason, rounds > 1]).toEqual(['target', barrier]);
  },
);

test.each([
  [true, false],
  [false, true],
])('with probation %s, edits that fix only the task they saw are kept: %s', async (probation, isKept) => {
  const { text } = await run({
    ...sliced(1, (_, task) => `memo ${task}.`),
    tasks: 30,
    settings: { probation },
  });
  expect(text.includes('memo')).toBe(isKept);
});

test.each(range(4))(
  'with a quiet agent, 24 rules that each fix a slice are all found, cheaply (seed %i)',
  async (seed) => {
    const world = sliced(24, (_, task) => `Fix slice ${task % 24}.`);
    const { search, text } = await run({ ...world, tasks: 360, slots: 32, calls: 3760, settings: { seed } });
    expect([text.match(/slice/g).length, search.stopReason, search.calls < 1200]).toEqual([
      24,
      'target',
      true,
    ]);
  },
);

test.each(range(12))(
  'with a quiet agent, no idle edit rides along with those that help (seed %i)',
  async (seed) => {
    const random = seededRandom(seed);
    let count = 0;
    const world = sliced(2, (_, task) => (count++ % 3 === 1 ? `Idle ${count}.` : `Fix slice ${task % 2}.`));
    const { text } = await run({
      ...world,
      tasks: 30,
      slots: 8,
      calls: 380,
      settings: { seed },
      duration: random,
    });
    expect(text.match(/Idle|slice \d/g).sort()).toEqual(['slice 0', 'slice 1']);
  },
);

test('with a noisy agent, rules that each fix a slice are told from memos and from their own rewordings', async () => {
  const found = { slices: 0, rules: 0 };
  for (const seed of range(3)) {
    const random = seededRandom('slices', seed);
    const { score } = sliced(10);
    const { text } = await run({
      score: (prompt, task) => Number(random() < (score(prompt, task) ? 0.9 : 0.2)),
      propose: (_, task) => `Take ${random()}: ${random() < 1 / 2 ? `memo ${task}.` : `slice ${task % 10}.`}`,
      tasks: 300,
      calls: 2000,
      settings: { seed },
    });
    found.slices += new Set(text.match(/slice \d/g)).size;
    found.rules += text.match(/Take/g).length;
  }
  expect(found.slices).toBeGreaterThanOrEqual(23);
  expect(found.slices / found.rules).toBeGreaterThan(2 / 3);
});

test('with a quiet agent, rules that back each other up are not all taken back for seeming idle', async () => {
  // A rule votes for the right answer on its own task and on 4% of the others, and for a wrong one on 1%.
  const vote = (rule, task) => {
    const draw = rule === task ? 0 : seededRandom(rule, task)();
    return draw < 0.04 ? 1 : draw < 0.05 ? -1 : 0;
  };
  const votes = range(400).map((rule) => range(800).map((task) => vote(rule, task)));
  const score = (text, task) => Number(sum((text.match(/\d+/g) ?? []).map((rule) => votes[rule][task])) > 0);
  const { text } = await run({
    score,
    propose: (_, task) => `Rule ${task}.`,
    tasks: 400,
    calls: 3600,
    slots: 8,
  });
  expect(sum(range(400, 400).map((task) => score(text, task))) / 400).toBeGreaterThan(0.75);
});

test('a width full of trusted edits is measured, and the search goes on', async () => {
  const { search } = await run({
    ...sliced(150, (_, task) => `Fix slice ${task % 150}.`),
    tasks: 450,
    calls: 600,
  });
  expect([search.stopReason, search.calls > 500]).toEqual(['budget', true]);
});

test('on eight tasks, an edit that fixes its own and breaks half of the rest is screened out', async () => {
  const { edits } = await run({
    sizes: { train: 1, validation: 8, test: 0 },
    score: (text, task) => Number(text.includes('Guess') ? task === 0 : task % 2 === 1),
    propose: () => 'Guess.',
  });
  expect(edits[0]).toMatchObject({ outcome: 'screened-out' });
});

test('the only training task is asked about again, however long its first edit took to leave', async () => {
  const random = seededRandom('only');
  let count = 0;
  const { text } = await run({
    sizes: { train: 1, validation: 20, test: 0 },
    score: (prompt, task) =>
      Number(prompt.includes('Good') || (task === 0 ? prompt.includes('Memo') : random() < 1 / 2)),
    propose: () => (count++ === 0 ? 'Memo.' : 'Good.'),
  });
  expect(text).toContain('Good.');
});

test('outcomes that a checkpoint has and the store lacks are reported again after a restart', async () => {
  const first = searchIn({ ...diffuse(1), calls: 300 });
  const experiment = newExperiment(first.guidance.head);
  await descend(first, experiment);
  const [stored, ...lost] = [...first.settled.values()].filter(({ outcome }) => outcome === 'screened-out');
  const second = Object.assign(first, { isOver: false, asked: 0, settled: new Map() });
  await descend(second, experiment, {
    aftermath: { ended: [], cards: [], waiting: [], settlements: [stored] },
  });
  expect(lost.length).toBeGreaterThan(0);
  expect([stored, ...lost].map(({ card }) => second.settled.get(card))).toEqual([undefined, ...lost]);
});

test.each([
  ['Be kind.', 1],
  ['Always fail.', 0],
])('before the L1 gate, of an edit that deletes %j, %i are dropped', async (line, count) => {
  const initial = 'Be kind.\nAlways fail.\nAnswer in full, and cite each of your sources.\n';
  const search = searchIn({
    strategy: 'single-slot',
    initial,
    calls: 200,
    score: (text) => Number(!text.includes('Always fail.')),
    propose: (text) => text.replace(`${line}\n`, ''),
  });
  const { head } = search.guidance;
  await search.next();
  search.propose({ number: 0, head, kind: 'instruction', failures: [{ task: 0 }], successes: [], cards: [] });
  const [{ log }] = (await search.next()).ended;
  const { dropped } = await sift(search, head, log.cards);
  expect([log.cards.map(({ shape }) => shape), dropped.length]).toEqual([['deletes'], count]);
});

test('a proposer with nothing usable ends the search early', async () => {
  const { search, edits } = await run({ score: () => 0, propose: () => '', calls: 5000 });
  expect([search.stopReason, search.calls < 400]).toEqual(['patience', true]);
  expect(new Set(edits.map(({ outcome }) => outcome))).toEqual(new Set(['empty']));
});

test('a long prompt with 40 rows gains, keeps all its lines, and is measured on every row', async () => {
  const lines = range(170).map((line) => `Policy ${line}: never promise more than section ${line} allows.`);
  const [first, last] = [lines[0], lines.at(-1)];
  const rolledOut = new Set();
  const writers = [
    (text, line) => `${first}\n[... policies unchanged ...]\n${last}\n${line}`,
    (text, line) => `${text.replace(`${lines[80]}\n`, '')}\n${line}`,
  ];
  let count = 0;
  const world = diffuse('long', (text, line) => writers[count++ % 2](text, line));
  const { text } = await run({
    ...world,
    score: (prompt, task) => (rolledOut.add(task), world.score(prompt)),
    strategy: 'single-slot',
    initial: lines.join('\n'),
    tasks: 30,
    calls: 700,
  });
  expect([world.ideasIn(text) > 1, lines.filter((line) => !text.includes(line)), rolledOut.size]).toEqual([
    true,
    [],
    30,
  ]);
});

test.each([
  ['Ideas: idea 0, idea 1, idea 2.', true],
  ['Only idea 0.', false],
])('the fold %j takes the place of the edits: %s', async (folded, isKept) => {
  const { text } = await run({
    initial: '- Mine.\n',
    score: (prompt, task) => Number(task % 4 < 3 && prompt.includes(`idea ${task % 4}`)),
    propose: (_, task, { kind }) => (kind === 'fold' ? folded : `This rule is idea ${task % 4}.`),
    settings: { proposals: { instructions: true, examples: [], drafts: [], folds: ['text'] } },
  });
  expect([text.startsWith('- Mine.\n'), text.includes(folded), text.includes('This rule')]).toEqual([
    true,
    isKept,
    !isKept,
  ]);
});

test('the same seed gives the same run', async () => {
  const [first, second] = [
    await run({ ...diffuse(1), calls: 300 }),
    await run({ ...diffuse(1), calls: 300 }),
  ];
  expect([first.edits.length > 5, first.edits]).toEqual([true, second.edits]);
});

test('where every proposal is right, none is blamed for the tasks that still fail', async () => {
  const found = [];
  for (const seed of range(4)) {
    const random = seededRandom(seed);
    const slices = range(360).map(() => Math.floor(random() * 24));
    const { search, edits } = await run({
      tasks: 360,
      slots: 32,
      calls: 3000,
      duration: () => Math.exp(3 * random()),
      score: (text, task) => Number(text.includes(`slice ${slices[task]}.`)),
      propose: (_, task) => `Fix slice ${slices[task]}.`,
    });
    found.push([search.stopReason, edits.filter(({ effect }) => effect?.effect < 0)]);
  }
  expect(found).toEqual(Array(4).fill(['target', []]));
});

test('where no edit does anything, the score that it shows is the true one', async () => {
  let total = 0;
  for (const seed of range(4)) {
    const random = seededRandom(seed);
    const { search } = await run({
      tasks: 150,
      slots: 8,
      calls: 3000,
      score: () => Number(random() < 0.5),
      propose: () => `Idle rule ${random()}.`,
    });
    total += search.score.value;
  }
  expect(Math.abs(total / 4 - 0.5)).toBeLessThan(0.06);
});
