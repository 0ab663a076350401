// What a proposing model is asked. What is the same from one request to the next comes first, for prefix caches.
import { sum } from 'es-toolkit/math';
import type { ArtifactRules } from '../artifacts/rules';
import { templateColumns } from '../artifacts/template';
import { groupBy } from '../collections';
import { asText } from '../json';
import { describeEffect } from '../ledger/describe';
import type { Briefing, Evidence, Prompt } from '../search/briefing';
import { strategies } from '../strategies';
import { clipped } from '../text';
import { describeTrace } from './trace';

export interface ReflectionRequest extends Briefing {
  /** The artifacts that rely on this one's contract. */
  dependants: string[];
  artifact: string;
  rules: ArtifactRules;
  rendered: string;
  /** The run's other artifacts, for context. */
  others: Record<string, string>;
  /** The failure that the proposal must fix comes first. */
  evidence: Evidence[];
  goal?: string;
  /** How answers are scored, in words. */
  scoring?: string;
  allowExamples: boolean;
  /** Ask for what changes, and not for the whole text. */
  asPatch?: boolean;
  /** It says which of these artifacts is at fault, and edits that one. */
  suspects?: string[];
  /** The tool that an artifact describes, by artifact. */
  tools?: Record<string, string>;
  contextTokens: number;
}

type TaskFacts = Pick<ReflectionRequest, 'goal' | 'labels' | 'scoring' | 'contextTokens'>;

/** Low enough to hold for code and for most languages. */
export const CHARS_PER_TOKEN = 3;
const FEWEST_CHARS_PER_CASE = 600;
const FEWEST_CHARS_IN_STEP = 80;
const MOST_SUCCESSES = 3;
const ANSWER_IN_TAGS =
  'Think briefly if you need to, then put your answer alone between <proposal> and </proposal>.';
const PATCH = [
  'Do not retype the text. To add an instruction, write only the new sentences.',
  'To change some, write <old>the exact sentences</old><new>what replaces them</new>.',
].join(' ');

export const BREAKING_MARK = '<breaking/>';

function tagged(tag: string, body: string): string {
  return `<${tag}>\n${body}\n</${tag}>`;
}

function describeCase(tag: string, { task, output, score, feedback, trace }: Evidence, room: number): string {
  const expected = asText(task.expected);
  // A failure's trace may take half of its room.
  const steps =
    trace && tag === 'failure'
      ? describeTrace(trace, Math.max(room / 2, trace.length * 2 * FEWEST_CHARS_IN_STEP))
      : '';
  const chars = Math.max(room / 2, room - steps.length);
  const fields: [string, string, number][] = [
    ['input', task.input, 0.35],
    ['expected', tag === 'failure' ? expected : '', 0.15],
    ['output', output, 0.3],
    // A built-in scorer's feedback often says no more than what was expected.
    ['feedback', feedback === `Expected exactly: ${expected}` ? '' : feedback, 0.2],
  ];
  // Short fields leave their share to the long ones.
  const spare = sum(fields.map(([, text, share]) => Math.max(0, share * chars - text.length)));
  const long = fields.filter(([, text, share]) => text.length > share * chars).length;
  const parts = fields
    .filter(([name, text]) => text !== '' || name === 'output')
    .map(
      ([name, text, share]) =>
        `<${name}>${clipped(text, Math.floor(share * chars + spare / Math.max(1, long)))}</${name}>`,
    );
  if (steps !== '') parts.splice(1, 0, `<trace>${steps}\n</trace>`);
  if (score % 1 !== 0) parts.push(`score: ${Number(score.toPrecision(3))}`);
  return tagged(tag, parts.join('\n'));
}

/** With labels, a kind of failure is one label taken for another. Otherwise it is the feedback, less its figures. */
function byKind(failures: readonly Evidence[], labels: readonly string[] | undefined): Evidence[][] {
  const kindOf = ({ task, output, feedback }: Evidence): string =>
    labels
      ? `${asText(task.expected)} ${labels.includes(output.trim()) ? output.trim() : ''}`
      : feedback.replace(/\d+/g, '').slice(0, 40);
  return [...groupBy(failures, kindOf).values()];
}

function taskLines({ goal, labels, scoring }: TaskFacts): (string | undefined)[] {
  return [
    goal && `The agent's purpose: ${goal}`,
    labels && `Every right answer is one of: ${labels.join(', ')}.`,
    scoring,
  ];
}

/** The artifact is always whole, since a model can't edit what it can't see. The rest shares what is left. */
export function reflectionPrompt(request: ReflectionRequest): Prompt {
  const {
    artifact,
    rules,
    rendered,
    allowExamples,
    tried,
    section,
    adaptTo,
    dependants,
    suspects,
    tools = {},
  } = request;
  const placeholders = (rules.strategy === 'file-tree' ? [] : templateColumns(rendered)).map(
    (column) => `{{${column}}}`,
  );
  const system = [
    suspects
      ? `You improve the instructions that an AI agent follows: ${suspects.join(', ')}. You are shown tasks that it got wrong.`
      : `You improve "${artifact}", the instructions that an AI agent follows. You are shown tasks that it got wrong.`,
    ...Object.entries(tools).map(([id, tool]) => `"${id}" is the description of its tool ${tool}.`),
    suspects &&
      'Find the first step that went wrong, and name the instructions at fault as <fault>NAME</fault>. Your edit is to those.',
    ...taskLines(request),
    adaptTo
      ? `It relies on ${Object.keys(adaptTo).join(', ')}, whose format is changing. Adapt it to the new format, and change nothing else.`
      : 'Find the general cause of the first failure, and make one small edit that stands alone and also helps on tasks you have not seen.',
    'Write in the language and the style of the current text.',
    section && `Change only these: ${section.join(', ')}.`,
    rules.frozenSections && `Leave these sections as they are: ${rules.frozenSections.join('; ')}.`,
    !adaptTo &&
      dependants.length > 0 &&
      `If your change alters a format that ${dependants.join(', ')} relies on, write ${BREAKING_MARK} before your answer.`,
    !allowExamples && 'Do not copy a task or its answer into the instructions.',
    placeholders.length > 0 &&
      !suspects &&
      `The text must keep ${placeholders.join(', ')} and gain no other placeholder.`,
    request.asPatch ? PATCH : strategies[rules.strategy].instructions(rules),
    `The whole text must stay under ${rules.maxChars} characters.`,
    `${ANSWER_IN_TAGS} If no change would help, answer <proposal>NONE</proposal>.`,
  ]
    .filter(Boolean)
    .join('\n');

  const room = Math.max(
    FEWEST_CHARS_PER_CASE,
    request.contextTokens * CHARS_PER_TOKEN - system.length - rendered.length - 400,
  );
  const others = [
    ...Object.entries(request.others),
    ...Object.entries(adaptTo ?? {}).map(([id, text]) => [`${id}, before its change`, text] as const),
  ];
  const context = others.map(([id, text]) =>
    suspects?.includes(id)
      ? tagged('current', `${id}:\n${text}`)
      : tagged('other-instructions', `${id}:\n${clipped(text, Math.floor(room / 4 / others.length))}`),
  );
  const attempts = tried.map(({ proposal, outcome, reason = '', effect, interval }) => {
    const found = effect !== undefined && interval ? describeEffect({ effect, interval }) : reason;
    return `${outcome}${found && ` (${found})`}: ${clipped(proposal, 200)}`;
  });
  if (attempts.length > 0)
    context.push(tagged('already-tried', clipped(attempts.join('\n'), Math.floor(room / 4))));

  const left = suspects
    ? Math.max(FEWEST_CHARS_PER_CASE, room - context.join('').length)
    : room - context.join('').length;
  const steps = request.evidence[0]?.trace?.length ?? 0;
  const fitting = Math.max(1, Math.floor(left / (FEWEST_CHARS_PER_CASE * (1 + steps / 2))));
  const successes = (request.successes ?? []).slice(0, Math.min(MOST_SUCCESSES, Math.floor(fitting / 3)));
  const kinds = byKind(request.evidence.slice(0, fitting - successes.length), request.labels);
  const chars = Math.floor(left / (kinds.flat().length + successes.length)) - 130;
  const cases = [
    ...successes.map((each) => describeCase('success', each, chars)),
    ...kinds.map((alike) => {
      const failures = alike.map((each) => describeCase('failure', each, chars)).join('\n');
      return alike.length > 1 ? tagged('same-kind', failures) : failures;
    }),
  ];
  const closing = 'Now write your edit to the instructions, between <proposal> and </proposal>.';
  return {
    system,
    user: [
      tagged('current', suspects ? `${artifact}:\n${rendered}` : rendered),
      ...context,
      ...cases,
      closing,
    ].join('\n\n'),
  };
}

export function draftPrompt(request: TaskFacts, tasks: readonly Evidence['task'][]): Prompt {
  const chars = Math.floor((request.contextTokens * CHARS_PER_TOKEN) / 4 / Math.max(1, tasks.length));
  const cases = tasks.map(({ input, expected }) =>
    tagged(
      'task',
      `<input>${clipped(input, chars)}</input>\n<expected>${clipped(asText(expected), chars)}</expected>`,
    ),
  );
  return {
    system: [
      'You write the first instructions for an AI agent, from some of its tasks.',
      ...taskLines(request),
      'In a few sentences, say what the agent is to do and exactly what form its answer takes.',
      'Write in the language of the tasks, and do not copy any of them.',
      ANSWER_IN_TAGS,
    ]
      .filter(Boolean)
      .join('\n'),
    user: [...cases, 'Now write the instructions, between <proposal> and </proposal>.'].join('\n\n'),
  };
}

export function foldPrompt(rendered: string, additions: readonly string[]): Prompt {
  return {
    system: [
      "Each addition below was made to an AI agent's instructions, and was measured to help.",
      'Write one shorter, readable text to stand in place of them all. Keep every point, and say each once.',
      'Use the language and the style of the instructions, and repeat nothing else from them.',
      ANSWER_IN_TAGS,
    ].join('\n'),
    user: [tagged('current', rendered), ...additions.map((text) => tagged('addition', text))].join('\n\n'),
  };
}
