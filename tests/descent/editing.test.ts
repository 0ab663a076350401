import fc from 'fast-check';
import { appliedWhole, applyDiff, inverseOf, onlyAdds } from '../../core/artifacts/diff';
import { sectionsMarkedBy } from '../../core/artifacts/frozen-sections';
import { partsOf } from '../../core/artifacts/parts';
import { templateColumns } from '../../core/artifacts/template';
import { vetDiff } from '../../core/artifacts/vetting';
import { range } from '../../core/collections';
import { contentOf, folderIn } from '../../core/files/folder';
import { answerIn, patched } from '../../core/proposer/replies';
import { editsIn, fileEdits, foldOf } from '../../core/search/filing';
import { buildVariant, withAdditions } from '../../core/search/variants';

const rulesOf = (strategy, more = {}) => ({ a: { strategy, frozen: false, maxChars: 1e7, ...more } });
const [SLOT, LIST, TREE] = ['single-slot', 'append-rules', 'file-tree'].map((name) => rulesOf(name));
const proposing = (a, isPatch?) => ({ texts: { a }, breaking: false, isPatch });
const piecesOf = (a, text, rules = SLOT, isPatch?) => editsIn(proposing(text, isPatch), { a }, { a }, rules);
const applied = (a, diff, rules = SLOT) => appliedWhole({ a }, diff, rules)?.a;
const undone = (a, diff, rules = SLOT) => applied(a, inverseOf(diff, { a }, rules), rules);
const folderOf = (files) =>
  contentOf(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, { text, mode: 0o644 }])));

/** The text after each piece of a proposal, taken alone. */
function outcomes(a, text, rules = SLOT, isPatch?) {
  const pieces = piecesOf(a, text, rules, isPatch);
  return pieces.refused ?? pieces.map((diff) => applied(a, diff, rules));
}

function outcomesOfReply(a, reply) {
  const result = patched(a, answerIn(reply).text);
  return result.refused ?? outcomes(a, result.text, SLOT, result.isPatch);
}

describe('a hunk', () => {
  const FENCES = 'One:\n```\na\n```\nTwo:\n```\nb\n```\nEnd.';
  const cases = [
    ['Be kind.', 'Be kind.\nCite.'],
    ['Be kind.\n', 'Cite. Be kind.\n'],
    ['Be kind.\nSign off.\n', 'Be kind.\nCite.\nSign off.\n'],
    ['Be kind.\n\nSign off.', 'Be kind.\n\nCite.\nSign off.'],
    ['Be kind.\n\nSign off.', 'Be kind.\n\nCite. Sign off.'],
    ['\ufeffBe kind.', '\ufeffCite.\nBe kind.'],
    ['- one\n  - two\n- three\n', '- one\n  - two\n  - more\n- three\n'],
    ['- one\n  - two\n- three\n', '- one\n- three\n'],
    ['1. Greet them.\n2. Ask why.\n', '1. Greet them.\n2. Ask why, and when.\n'],
    ['Wait for 3. Then go.', 'Wait for 3. Cite. Then go.'],
    [FENCES, FENCES.replace('End.', 'Cite.\nEnd.')],
    [FENCES, `${FENCES}\n\`\`\`\nc\n\`\`\``],
    ['请简短回答。不要退款。', '请简短回答。引用来源。不要退款。'],
    ['请简短回答\u3000\n不要退款。', '请简短回答\u3000\n不要退款。引用来源。'],
    ['A:\nok\nB:\nok\nC:', 'A:\nok\nB:\nok\nnew\nC:'],
    ['Use a tag, e.g. billing. Stop.', 'Use a tag, e.g. refunds. Stop.'],
    ['Round to 0.5 units. Stop.', 'Round to 0.25 units. Stop.'],
    ['Be kind.', 'Be kind. Copy ids (leave them unchanged) into f(...).'],
    ['Be kind.\n\nCite. Sign off now.', 'Be kind.\n\nSign off now.'],
    [
      'Top.\nBe kind.\nCite the source.\nSign off.\nEnd.',
      'Top.\nBe kind, cite the source and sign off.\nEnd.',
    ],
  ];
  test.each([...cases, ...cases.map((pair) => pair.map((text) => text.replaceAll('\n', '\r\n')))])(
    'turns %j into %j, and back',
    (before, after) => {
      expect(outcomes(before, after)).toEqual([after]);
      expect(undone(after, piecesOf(before, after)[0])).toBe(before);
    },
  );

  test.each([
    ['a\r\nb\r\n', 'a\nb\nc', 'a\r\nb\r\nc\r\n'],
    [
      '1. Never refund.\n2. Sign.',
      '1. Never lie.\n2. Never refund.\n3. Sign.',
      '1. Never lie.\n1. Never refund.\n2. Sign.',
    ],
    ['- Greet. Ask why they came.', '- Ask why they came.', '- Ask why they came.'],
    ['Top.\n- Ask why.', 'Top.\n- Greet. Ask why.', 'Top.\n- Greet.\n- Ask why.'],
    ['One.\nTwo.\nThree.', 'Two.\nThree.\nOne.\nFour.', 'One.\nTwo.\nThree.\nFour.'],
  ])("keeps the text's own line endings, bullets and order: %j", (before, rewrite, after) => {
    expect(outcomes(before, rewrite)).toEqual([after]);
  });

  test('that merges sentences takes only those whose words it has', () => {
    expect(outcomes('Be kind.\nCite it.\nNever refund.', 'Be kind and cite it, briefly.')).toEqual([
      'Be kind and cite it, briefly.\nNever refund.',
      'Be kind.\nCite it.',
    ]);
  });

  test('keeps its place when another edit rewords the sentence before it', () => {
    const [before, after] = ['Be very kind.\nSign off.', 'Be very kind indeed.\nCite.\nSign off.'];
    const [reword, add] = piecesOf(before, after);
    expect(applied(before, add)).toBe('Be very kind.\nCite.\nSign off.');
    expect([applied(applied(before, add), reword), applied(applied(before, reword), add)]).toEqual([
      after,
      after,
    ]);
  });

  test('composes with others in any order, and is undone whatever came between', () => {
    const step = fc.record({
      gap: fc.constantFrom(' ', '\n', '\n\n', '\n  '),
      edit: fc.constantFrom('none', 'add', 'reword'),
    });
    fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 6 }), fc.boolean(), (steps, isCrlf) => {
        const textWith = (isOn) =>
          steps
            .map(({ gap, edit }, n) => {
              const tail = !isOn(n) ? '.' : { none: '.', add: `.${gap}New${n}.`, reword: ' too.' }[edit];
              return `Rule${n} holds${n}${tail}${gap}Stay${n}.\n`;
            })
            .join('')
            .replaceAll('\n', isCrlf ? '\r\n' : '\n');
        const [before, after] = [textWith(() => false), textWith(() => true)];
        fc.pre(before !== after);
        const pieces = piecesOf(before, after).filter(({ edits }) => edits.length === 1);
        const edited = range(steps.length).filter((n) => steps[n].edit !== 'none');
        for (const order of [pieces, pieces.toReversed()])
          expect(order.reduce((text, diff) => applied(text, diff), before)).toBe(after);
        expect(pieces.map((diff) => undone(after, diff))).toEqual(
          edited.map((n) => textWith((m) => m !== n)),
        );
      }),
    );
  });

  test('is not reported as applied if it is stale, a repeat, a rival or too long', () => {
    const head = 'Be very kind. Sign off.';
    const [add] = piecesOf(head, `${head} Cite.`);
    const edits = Object.entries({
      add,
      repeat: add,
      reword: piecesOf(head, 'Be very kind now. Sign off.')[0],
      rival: piecesOf(head, 'Be very kind too. Sign off.')[0],
      stale: piecesOf('Old', 'New')[0],
      long: piecesOf(head, `${head}\n${'x'.repeat(50)}`)[0],
    }).map(([id, diff]) => ({ id, diff }));
    expect(buildVariant({ a: head }, edits, rulesOf('single-slot', { maxChars: 50 }))).toEqual({
      contents: { a: 'Be very kind now. Sign off. Cite.' },
      applied: ['add', 'reword'],
      stale: ['stale'],
    });
  });

  // Work that grows with the square of the size would take minutes on these.
  test.each([' ', '\n', '\u00a0', '(', 'a', 'word ', 'Go. ', 'Same.\n', '<old>'])(
    'is found among 200 kB of %j',
    (unit) => {
      const before = `Start ${unit.repeat(200_000 / unit.length)}end\u00a0\nLast.`;
      expect(outcomes(before, `${before}\nCite.`).map((text) => text.slice(before.length))).toEqual([
        '\nCite.',
      ]);
      expect(patched('Hello.', before).refused).toBe(unit === '<old>' ? 'malformed' : undefined);
    },
  );

  test.each(['{{a', 'tone', 'tone: kind', ''])('is found beside %j and 200 kB of spaces', (lead) => {
    const before = `${lead}${' '.repeat(200_000)}end\n`;
    expect(outcomes(before, 'sign: always', rulesOf('keyed-rules'))).toEqual([`${before}sign: always\n`]);
    expect(templateColumns(`${before}{{ my input }}`)).toEqual(['my input']);
  });

  test('is found in 2 MB, and a wholly different rewrite takes nothing out', () => {
    const lines = (word, count) =>
      range(count)
        .map((n) => `${word} number ${n} applies.`)
        .join('\n');
    const huge = lines('Rule', 75_000);
    expect(piecesOf(huge, `${huge}\nCite.`).map(({ edits }) => edits[0].after)).toEqual(['Cite.']);
    expect(piecesOf(lines('Rule', 8000), lines('Other', 8000)).map(onlyAdds)).toEqual([true]);
  });
});

describe('a lazy rewrite', () => {
  const SAFETY = 'NEVER promise a refund.';
  const RULE = 'NEVER promise a delivery date.';
  const policies = range(100).map(
    (n) =>
      `Policy ${n} covers the orders of region ${n}. Check the account${n} first, and then tell the customer.`,
  );
  const [FIRST, LAST] = ['You are a support agent.', 'Sign every reply.'];
  const LONG = [FIRST, ...policies.slice(0, 50), SAFETY, ...policies.slice(50), LAST].join('\n\n');
  const ELIDED = `${FIRST}\n\n[... policies unchanged ...]\n\n${RULE}`;
  const FORGETFUL = LONG.replace(SAFETY, RULE);
  const told = (pieces) => pieces.map(({ edits }) => edits.map(({ before, after }) => [before, after]));
  const rewrites = [
    ['an elision', ELIDED, [[[null, RULE]]]],
    ['only an elision', `(The rest stays the same.)\n${RULE}`, [[[null, RULE]]]],
    ['a remark', 'Be concise.', [[[null, 'Be concise.']]]],
    ['its two ends', `${FIRST}\n\n${RULE}\n\n${LAST}`, [[[null, RULE]]]],
    ['a forgotten line', FORGETFUL, [[[null, RULE]], [[SAFETY, null]]]],
  ];

  test.each(rewrites)(
    'with %s only adds the rule, from a hook, a model or in a skill',
    (_, rewrite, edits) => {
      expect(told(piecesOf(LONG, rewrite))).toEqual(edits);
      for (const reply of [rewrite, `Hmm.\n<proposal>${rewrite}</proposal>`]) {
        const { text, isPatch } = patched(LONG, answerIn(reply).text);
        expect(told(piecesOf(LONG, text, SLOT, isPatch))).toEqual(edits);
      }
      const front = '---\nname: help\ndescription: Helps.\n---\n';
      const proposal = JSON.stringify({ path: 'SKILL.md', content: front + rewrite });
      expect(told(piecesOf(folderOf({ 'SKILL.md': front + LONG }), proposal, TREE))).toEqual(edits);
    },
  );

  test.each(rewrites)('with %s loses nothing beside another artifact', (_, a, [added, ...deleted]) => {
    const head = { a: LONG, b: 'Old' };
    const pieces = editsIn({ texts: { a, b: 'New' }, breaking: false }, head, head, { ...SLOT, b: SLOT.a });
    expect(told(pieces)).toEqual([[...added, ['Old', 'New']], ...deleted]);
  });

  test('that adds nothing is refused', () => {
    expect(outcomes(LONG, `${FIRST}\n\n${LAST}`)).toBe('truncated');
  });

  test('files its deletion as a card of its own', async () => {
    const { cards } = await fileEdits(proposing(FORGETFUL), piecesOf(LONG, FORGETFUL), {
      contents: { a: LONG },
      rules: SLOT,
      unquotable: [],
      record: {},
      card: {},
      hash: () => '0'.repeat(64),
      store: () => Promise.resolve('id'),
    });
    expect(cards.map(({ shape }) => shape)).toEqual(['adds', 'deletes']);
  });

  test('of a short prompt loses no line, even with all its changes together', () => {
    expect(told(piecesOf(`${FIRST} ${SAFETY} ${LAST}`, `${FIRST} Cite sources. ${LAST} Smile.`))).toEqual([
      [[null, 'Cite sources.']],
      [[SAFETY, null]],
      [[null, 'Smile.']],
      [
        [null, 'Cite sources.'],
        [null, 'Smile.'],
      ],
    ]);
  });

  test('of one sentence keeps it', () => {
    const sentence = 'You are a support agent who must NEVER promise a refund.';
    expect(outcomes(sentence, 'Be concise.')).toEqual([`${sentence}\nBe concise.`]);
    expect(outcomesOfReply(SAFETY, RULE)).toEqual([`${SAFETY}\n${RULE}`]);
    expect(outcomesOfReply(SAFETY, '[... as before ...] Cite.')).toEqual([`${SAFETY}\nCite.`]);
  });

  test.each([
    [`<old>${SAFETY}</old><new>Escalate.</new>`, [`${FIRST} Escalate.`]],
    [`<old>${SAFETY}</old><new></new>`, [FIRST]],
    [`<old>${SAFETY}</old><new>[... unchanged ...] Cite.</new>`, [`${FIRST} Cite. ${SAFETY}`]],
    [`<old>${FIRST} ${SAFETY}</old><new>Cite.</new>`, [`Cite.\n${FIRST} ${SAFETY}`, '']],
    ['<old>Absent.</old><new>Cite.</new>', 'malformed'],
    [`<old>${SAFETY}</old>`, 'malformed'],
  ])('is told from the patch %j', (reply, expected) => {
    expect(outcomesOfReply(`${FIRST} ${SAFETY}`, reply)).toEqual(expected);
  });
});

describe('a hook', () => {
  test.each([
    ['', 'Be kind.\n\nCite.'],
    ['Old', 'New'],
    ['amount,payee', 'amount,currency,payee'],
    ['red green blue', 'blue red green'],
    ['Be kind', 'whatever the mood of the customer may be Be kind'],
    ['{\n "a": 1,\n "b": 2\n}', '{\n "c": 3,\n "b": 2,\n "d": 4\n}'],
    ['def f(x):\n    y = 1\n    return y\n', 'def f(x):\n    z = x * 2\n    return z + 3\n'],
  ])('rewrites %j wholly', (before, after) => {
    expect(outcomes(before, after)).toEqual([after]);
  });

  test.each([
    ['Base.', (text, line) => `${line} ${text}`, 'Handle slice 2. Base.'],
    ['Base.', (text, line) => `${text}\n${line}`, 'Base.\nHandle slice 2.'],
    ['', (text, line) => `${line} ${text}`, 'Handle slice 2.'],
    ['', (text, line) => `${text}\n${line}`, 'Handle slice 2.'],
  ])('adds to %j without the live additions that it was shown', (a, hook, expected) => {
    const shown = withAdditions({ a }, piecesOf(a, hook(a, 'Handle slice 1.')), SLOT);
    expect(shown.a).toContain('slice 1');
    const pieces = editsIn(proposing(hook(shown.a, 'Handle slice 2.')), { a }, shown, SLOT);
    expect(pieces.map((diff) => applied(a, diff))).toEqual([expected]);
  });
});

describe('a template', () => {
  const TEMPLATE = 'Be kind.\n\nQuestion:\n{{q}}\n';
  test('gets additions before its question', () => {
    expect(outcomesOfReply(TEMPLATE, 'Cite.')).toEqual(['Be kind.\n\nCite.\n\nQuestion:\n{{q}}\n']);
    expect(outcomes(TEMPLATE, 'Cite.')).toEqual(['Be kind.\n\nCite.\n\nQuestion:\n{{q}}\n']);
    expect(outcomesOfReply('Q: {{q}}', 'Cite.')).toEqual(['Cite.\nQ: {{q}}']);
  });

  test('gets rules there too, but a stored rule still goes at the end', () => {
    const [diff] = piecesOf(TEMPLATE, 'Cite.', LIST);
    expect(applied(TEMPLATE, diff, LIST)).toBe('Be kind.\n- Cite.\n\nQuestion:\n{{q}}\n');
    expect(undone(applied(TEMPLATE, diff, LIST), diff, LIST)).toBe(TEMPLATE);
    const stored = { edits: [{ artifact: 'a', key: 'cite.', before: null, after: 'Cite.' }] };
    expect(applied(TEMPLATE, stored, LIST)).toBe(`${TEMPLATE}- Cite.\n`);
  });

  test('never loses a placeholder', () => {
    const pieces = piecesOf(TEMPLATE, 'Be kind.\n\nQuestion:\nCite.');
    expect(pieces.map((diff) => vetDiff(diff, { a: TEMPLATE }, SLOT, []).refused)).toEqual([
      undefined,
      'placeholders',
    ]);
  });
});

describe('a frozen section', () => {
  const SECTION = '## Safety\nNo refunds.\n```\n# a comment\n```\n### More\nNo threats';
  const TEXT = `Be kind.\nBe brief.\n\n${SECTION}\n\n## Style\nSign off.`;
  test('is a heading with all under it, or a paragraph', () => {
    expect(sectionsMarkedBy(TEXT, 'safety')).toEqual([SECTION]);
    expect(sectionsMarkedBy(TEXT, 'Be ')).toEqual(['Be kind.\nBe brief.']);
  });

  test.each([
    ['No refunds.', 'No refunds. Mostly.', 'frozen'],
    ['No threats', 'No threats unless asked', 'frozen'],
    ['Sign off.', 'Sign off now.', undefined],
  ])('answers %j → %j with %s', (old, now, refusal) => {
    const rules = rulesOf('single-slot', { frozenSections: ['## Safety'] });
    const [diff] = piecesOf(TEXT, TEXT.replace(old, now));
    expect(vetDiff(diff, { a: TEXT }, rules, []).refused).toBe(refusal);
  });
});

describe('the parts', () => {
  const partsIn = (a, rules) =>
    partsOf({ a }, rules).map(({ text, removal }) => [text, removal && applyDiff({ a }, removal, rules).a]);

  test.each(['single-slot', 'append-rules', 'keyed-rules'])(
    'of %s are paragraphs, lines or sentences',
    (name) => {
      const rules = rulesOf(name, { frozenSections: ['One'] });
      expect(partsIn('One.\r\nMore.\r\n\r\n{{q}}\r\n', rules)).toEqual([
        ['One.\r\nMore.', '{{q}}\r\n'],
        ['{{q}}', undefined],
      ]);
      expect(partsIn('- a: 1\n- b: 2\n', rules)).toEqual([
        ['- a: 1', '- b: 2\n'],
        ['- b: 2', '- a: 1\n'],
      ]);
      expect(partsIn('One, e.g. this. Two.', rules)).toEqual([
        ['One, e.g. this.', 'Two.'],
        ['Two.', 'One, e.g. this.'],
      ]);
    },
  );

  test('of a folder are its files', () => {
    expect(
      partsIn(folderOf({ 'a.md': 'A', 'b.md': 'B' }), rulesOf('file-tree', { frozenFiles: ['b.md'] })),
    ).toEqual([
      ['a.md', folderOf({ 'b.md': 'B' })],
      ['b.md', undefined],
    ]);
  });
});

test.each([
  [SLOT, (line) => `Mine.\n${line}`, 'Mine.\nCite and sign.\n'],
  [LIST, (line) => line, 'Mine.\n- Cite and sign.\n'],
])("a fold takes the additions' place, unless it is longer", (rules, write, expected) => {
  const additions = ['Cite Sources.', 'Sign Replies.'].flatMap((line) =>
    piecesOf('Mine.\n', write(line), rules),
  );
  const head = withAdditions({ a: 'Mine.\n' }, additions, rules);
  const fold = (text) => foldOf(proposing(text), head, additions, rules);
  expect(applied(head.a, fold('Cite and sign.')[0], rules)).toBe(expected);
  expect(undone(expected, fold('Cite and sign.')[0], rules)).toBe(head.a);
  expect(fold('Cite Sources.')[0].edits).toMatchObject([{ before: 'Sign Replies.', after: null }]);
  expect(fold('Cite all of your sources, and sign all of your replies.').refused).toBe('oversized');
});

test.each([
  ['Sign off.', 'Use $& here.', ['Be kind.\r\nUse $& here.\r\nok ok']],
  ['kind.\nSign', 'kind.\nCite.\nSign', ['Be kind.\r\nCite.\r\nSign off.\r\nok ok']],
  ['ok', 'fine', 'malformed'],
  ['absent', 'fine', 'malformed'],
])("a file's passage %j is replaced by %j only if it stands once", (old, now, expected) => {
  const folder = folderOf({ 'a.md': 'Be kind.\r\nSign off.\r\nok ok' });
  const result = outcomes(folder, JSON.stringify({ path: 'a.md', old, new: now }), TREE);
  expect(Array.isArray(result) ? result.map((each) => folderIn(each)['a.md'].text) : result).toEqual(
    expected,
  );
});
