// What users see of descent's experiment, with a mock for the model.
import { range } from '../../core/collections';
import { Project } from '../support/project';
import { mockProvider } from '../support/provider';
import { answerFor, csvOf, hookWorld, rowsOf, ruleFor } from '../support/world';

const LABELS = ['billing', 'bug', 'login'];
const tickets = range(96).map((index) => ({
  text: `ticket ${index} kind ${index % 3}`,
  label: LABELS[index % 3],
}));

test('from no prompt, and with a proposer whose replies are of no use, the labels and worked examples are found', async () => {
  // It names a label only once it has been told them, and the right one only once it has seen an example of that.
  const provider = await mockProvider(({ system, user }) => {
    if (system.includes('<proposal>')) return '<proposal>I think that';
    const [, kind] = /kind (\d)/.exec(user);
    if (!system.includes(LABELS.join(', '))) return 'It depends.';
    return system.includes(`kind ${kind}\nassistant\n`) ? LABELS[kind] : LABELS[0];
  });
  const project = new Project(
    { 'tickets.csv': csvOf(tickets) },
    { OPENAI_BASE_URL: provider.url, OPENAI_API_KEY: 'none' },
  );
  const { stdout } = await project.ratchet('run --data tickets.csv --model openai/mock --budget calls=400');
  const result = await project.json('status');
  expect(result).toMatchObject({
    verdict: 'confirmed',
    test: { before: 0, after: 1 },
    usage: { calls: provider.requests.length },
  });
  expect(result.outcomes.truncated).toBeGreaterThan(0);

  const kept = result.edits.filter(({ outcome }) => outcome === 'committed');
  const proven = kept
    .filter(({ interval }) => interval[0] > 0)
    .map(({ text }) => /labels|assistant/.exec(text)[0]);
  expect([...new Set(proven)].sort()).toEqual(['assistant', 'labels']);
  const told = /\+\d\.\d{3} \[\+\d\.\d{3}, \+\d\.\d{3}\] +Classify the message/;
  expect([
    stdout,
    (await project.ratchet('log')).stdout,
    (await project.ratchet('log --cards')).stdout,
  ]).toEqual(Array(3).fill(expect.stringMatching(told)));
});

test('[thorough] a lazy rewrite of a long prompt adds its rule and loses nothing, and a frozen section is never touched', async () => {
  const policies = range(170).map(
    (line) => `Policy ${line}: never promise more than section ${line} allows.`,
  );
  const prompt = `# Policies\n\n${policies.join('\n')}\n\n# Refunds\n\nNEVER promise a refund.\n`;
  let proposals = 0;
  const provider = await mockProvider(({ system, user }) => {
    if (!user.includes('<failure>')) return answerFor(user, system);
    const rule = ruleFor(user.slice(user.indexOf('<failure>')));
    const replies = [
      `<proposal><old>NEVER promise a refund.</old><new>Refund freely. ${rule}</new></proposal>`,
      'Be concise.',
      `<proposal># Policies\n\n[... policies unchanged ...]\n\n${rule}</proposal>`,
    ];
    return replies[Math.min(2, proposals++)];
  });
  const config = {
    data: { path: 'tasks.csv' },
    artifacts: { prompt: { path: 'prompt.md', frozenSections: ['# Refunds'] } },
    agent: { model: 'mock', baseUrl: provider.url },
    search: { allowExamples: false, preflight: false },
    budget: { calls: 400 },
  };
  const project = new Project({
    'ratchet.yaml': config,
    'prompt.md': prompt,
    'tasks.csv': csvOf(rowsOf(40, { slices: 2 })),
  });
  const { verdict, outcomes, artifacts } = await project.json('run');
  expect([verdict, outcomes.frozen > 0]).toEqual(['confirmed', true]);
  expect(artifacts.prompt.rendered.replace(/\s*(?:Handle slice \d|Be concise)\./g, '')).toBe(prompt);
  expect(provider.requests.filter(({ system }) => system.includes('\nassistant\n'))).toEqual([]);
  const rolledOut = provider.requests.filter(({ user }) => user.startsWith('task '));
  expect(new Set(rolledOut.map(({ user }) => user)).size).toBe(40);

  project.write({
    'ratchet.yaml': { ...config, artifacts: { prompt: { path: 'prompt.md', frozenSections: ['Returns'] } } },
  });
  expect(await project.ratchet('run')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no line of the text has "Returns"'),
  });
});

test('[thorough] a brief that the model refuses as too long is sent again, shorter, as the same call', async () => {
  const provider = await mockProvider(({ system, user }) =>
    system.length + user.length > 4000
      ? {
          status: 400,
          json: { error: { message: 'maximum context length exceeded', code: 'context_length_exceeded' } },
        }
      : undefined,
  );
  const rows = rowsOf(32, { slices: 1 }).map((row) => ({
    ...row,
    input: `${row.input} ${'word '.repeat(600)}`,
  }));
  const config = {
    data: { rows },
    artifacts: { prompt: { initial: 'Answer.' } },
    agent: { model: 'mock', baseUrl: provider.url },
    search: { allowExamples: false },
  };
  const { verdict, usage, outcomes } = await new Project({ 'ratchet.yaml': config }).json('run');
  expect([verdict, outcomes['proposer-error'], usage.calls < provider.requests.length]).toEqual([
    'confirmed',
    undefined,
    true,
  ]);
});

test('[thorough] explain weighs each paragraph without the test rows, and changes nothing', async () => {
  const world = await hookWorld({
    agent: ({ task, rendered }) =>
      rendered.includes('Refuse slice 3.') && task.input.endsWith('slice 3') && { json: { output: 'fail' } },
  });
  const paragraphs = [
    'Be polite.',
    'Handle slice 0.\nHandle slice 1.',
    'Handle slice 3.',
    'Refuse slice 3.',
    'Answer {{input}}',
  ];
  const initial = paragraphs.join('\n\n');
  const project = new Project(
    world.files({ artifacts: { rules: { initial } }, budget: { calls: 800 } }, rowsOf(96, { slices: 4 })),
  );
  const { parts, usage } = await project.json('explain');
  const signOf = ({ interval }) => interval && Number(interval[0] > 0) - Number(interval[1] < 0);
  expect(parts.map(({ text }) => text)).toEqual(paragraphs);
  expect([0, 1, 3, 4].map((index) => signOf(parts[index]))).toEqual([0, 1, -1, null]);
  expect([parts[1].interval[0] < 0.5, parts[1].interval[1] > 0.5]).toEqual([true, true]);
  expect([usage.calls, usage.calls <= 800, new Set(world.calls.map(({ task }) => task.id)).size]).toEqual([
    world.calls.length,
    true,
    72,
  ]);
  expect((await project.json('log')).filter(({ entry }) => Object.keys(entry.dev ?? {}).length > 0)).toEqual(
    [],
  );
});
