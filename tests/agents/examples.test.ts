// The examples that need a model, against a mock that plays one.
import { exampleFiles, Project } from '../support/project';
import { chatCompletion, mockProvider } from '../support/provider';

async function projectFor(example, answer, files) {
  const provider = await mockProvider(answer);
  return {
    provider,
    project: new Project({ ...exampleFiles(example), ...files }, { OPENAI_BASE_URL: provider.url }),
  };
}

const firstFailure = (brief) => /<failure>[^]*?<\/failure>/.exec(brief)?.[0];

describe('tool routing from a chat log', () => {
  const TOPICS = { refund: /broken|twice|wrong size/, cancel: /mistake|any more|stop/ };

  function answer({ json: { tools }, user }) {
    const topic = Object.keys(TOPICS).find((name) => TOPICS[name].test(firstFailure(user) ?? user));
    if (!tools)
      return `<fault>${topic}</fault><proposal>Use it whenever a ${topic} is called for.</proposal>`;
    const told = tools.find(({ function: tool }) => tool.description.includes(`a ${topic} is called for`));
    const name = told?.function.name ?? 'track_order';
    return chatCompletion('', { toolCalls: [[name, { order: /A\d+/.exec(user)[0] }]] });
  }

  test('[thorough] mends the description of the tool that the proposer blames, and leaves the rest', async () => {
    const { project, provider } = await projectFor('tool-routing', answer);
    const result = await project.json('run');

    expect(result).toMatchObject({
      verdict: 'confirmed',
      test: { after: 1, measures: { toolName: { after: 1 } } },
    });
    expect(result.artifacts).toMatchObject({
      system: { rendered: 'You help the customers of a shop.', changed: false },
      refund: { rendered: expect.stringMatching(/^Handles money\.\s+Use it whenever a refund/) },
      cancel: { rendered: expect.stringMatching(/^Stops an order\.\s+Use it whenever a cancel/) },
    });
    const rollouts = provider.requests.filter(({ json }) => json.tools);
    expect(
      new Set(
        rollouts.map(({ json }) =>
          json.messages
            .slice(1)
            .map(({ role }) => role)
            .join(),
        ),
      ),
    ).toEqual(new Set(['user', 'user,assistant,user']));
    expect(new Set(rollouts.map(({ system }) => system))).toEqual(
      new Set([result.artifacts.system.rendered]),
    );
  });

  test('stops before it pays if the log calls a tool that the agent lacks', async () => {
    const tools = JSON.parse(exampleFiles('tool-routing')['tools.json']).slice(1);
    const { project, provider } = await projectFor('tool-routing', answer, { 'tools.json': tools });
    const { code, stderr } = await project.ratchet('run');
    expect([code, provider.requests.length]).toEqual([2, 0]);
    expect(stderr).toMatch(/expects a call of "track_order", which is not among its tools/);
  });
});

describe('extraction under a length limit, with rows that must pass', () => {
  const RULES = {
    dates: 'Write dates as ISO 8601.',
    rounding: 'Give the currency as a code, and round amounts to tens.',
    terse: 'Give the currency as a code, and skip urgent notices.',
    long: `Give the currency as a code. ${'It matters. '.repeat(90)}`,
  };
  const given = exampleFiles('extraction');
  const rows = `${given['invoices.jsonl']}${given['must-pass.jsonl']}`
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  function model(rules) {
    let proposals = 0;
    return ({ system, user }) => {
      if (firstFailure(user)) return `<proposal>${rules[proposals++ % rules.length]}</proposal>`;
      const { expected } = rows.find(({ text }) => text === user);
      const isUrgent = /Final|Urgent|Last/.test(user);
      if (isUrgent) return JSON.stringify(system.includes('skip urgent') ? {} : expected);
      return JSON.stringify({
        ...expected,
        ...(!system.includes('ISO') && { due: 'soon' }),
        ...(!system.includes('as a code') && { currency: 'money' }),
        // Half of the amounts, so that the rule gains more than it loses.
        ...(system.includes('round amounts') && expected.amount % 2 === 1 && { amount: 10 }),
      });
    };
  }
  const files = { 'ratchet.yaml': `${given['ratchet.yaml']}search: { allowExamples: false }\n` };

  test('[thorough] keeps only the rule that breaks no condition, and shows what the others would trade', async () => {
    const { project } = await projectFor('extraction', model(Object.values(RULES)), files);
    const result = await project.json('run --budget calls=500');

    expect(result.artifacts.prompt.rendered).toContain(RULES.dates);
    expect(result.artifacts.prompt.rendered).not.toContain('as a code');
    expect(result.outcomes.oversized).toBeGreaterThan(0);
    expect(result).toMatchObject({
      verdict: 'confirmed',
      test: {
        tasks: 24,
        before: 0.5,
        after: 0.75,
        mustPass: { rows: 3, after: 3 },
        measures: { 'field.due': { before: 0, after: 1 }, 'field.amount': { after: 1, isWorse: false } },
      },
    });
    expect((await project.ratchet('status')).stdout).toMatch(
      /field.amount 1 → 1 \(held\)[^]*must pass 3 → 3 of 3/,
    );
  });

  test('[thorough] confirms no gain while a row that must pass fails', async () => {
    const answer = model([RULES.dates]);
    const failing = (request) => (request.user.startsWith('Urgent') ? '{}' : answer(request));
    const { project } = await projectFor('extraction', failing, files);
    const result = await project.json('run');

    expect(result).toMatchObject({
      verdict: 'unconfirmed',
      promoted: false,
      test: { mustPass: { after: 2 } },
    });
    expect(result.test.p).toBeLessThan(result.test.alpha);
  });
});
