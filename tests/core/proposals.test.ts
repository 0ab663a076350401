import { applyDiff } from '../../core/artifacts/diff';
import { fillTemplate } from '../../core/artifacts/template';
import { parseProposal, vetDiff } from '../../core/artifacts/vetting';
import { reflectionPrompt } from '../../core/proposer/prompts';

const TASK = 'What is the airspeed velocity of an unladen swallow?';

function outcomeOf(content, proposal, more = {}) {
  const rules = { a: { strategy: 'single-slot', frozen: false, maxChars: 100, ...more } };
  const diff = parseProposal({ texts: { a: proposal }, breaking: false }, { a: content }, rules);
  const result = diff.refused ? diff : vetDiff(diff, { a: content }, rules, [TASK]);
  return result.refused ?? applyDiff({ a: content }, result, rules).a;
}

test.each([
  ['empty', 'Old', ' \n'],
  ['unchanged', 'Old\n', 'Old'],
  ['unchanged', '- Be brief.\n', 'be  BRIEF.', { strategy: 'append-rules' }],
  ['truncated', 'Old', '<think>First I'],
  ['truncated', 'Old', '```text\nHalf a'],
  ['oversized', 'Old', 'x'.repeat(101)],
  ['frozen', 'Old', 'New', { frozen: true }],
  ['placeholders', 'Answer {question}', 'Answer well'],
  ['placeholders', 'Answer {{question}}', 'Answer {{question}} as {{answer}}'],
  ['memorised', 'Old', `If asked "${TASK}" say 11.`],
  ['malformed', '', 'no key here', { strategy: 'keyed-rules' }],
  ['malformed', '', 'size: large', { strategy: 'keyed-rules', keys: ['tone'] }],
])('a proposal is refused for free as %s', (refusal, ...given) => {
  expect(outcomeOf(...given)).toBe(refusal);
});

test.each([
  ['New', 'Old', '<think>Hmm.</think>\n```markdown\nNew\n```'],
  ['Reply {"a": 1} or {x}', 'Old', 'Reply {"a": 1} or {x}'],
  ['- Tone : warm\r\nend', '- Tone : cold\r\nend', 'tone: warm', { strategy: 'keyed-rules' }],
])('a sound proposal leaves %j', (expected, ...given) => {
  expect(outcomeOf(...given)).toBe(expected);
});

test("a row's text stays text in a template", () => {
  expect(fillTemplate('{{a}} {{B}}', (name) => ({ a: '{{b}} $&', b: 'two' })[name])).toBe('{{b}} $& two');
});

test("long traces fit the proposer's context, and keep the feedback's last words", () => {
  const long = 'word '.repeat(100_000);
  const failure = {
    task: { input: long, expected: 'yes' },
    output: long,
    score: 0,
    feedback: `${long}VERDICT`,
  };
  const rules = { strategy: 'single-slot', maxChars: 100 };
  const { system, user } = reflectionPrompt({
    artifact: 'a',
    rules,
    rendered: 'Whole',
    others: { b: long },
    evidence: Array(9).fill(failure),
    tried: [{ proposal: long, outcome: 'rejected' }],
    dependants: [],
    contextTokens: 2000,
  });
  expect(system.length + user.length).toBeLessThan(2000 * 3);
  expect(user).toMatch(/Whole[\s\S]*yes[\s\S]*VERDICT/);
});
