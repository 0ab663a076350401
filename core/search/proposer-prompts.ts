import { templateColumns } from '../artifacts/template';
import type { ArtifactRules } from '../artifacts/vetting';
import { asText } from '../json';
import { strategies } from '../strategies';
import type { Task } from '../tasks/task';
import { clipped } from '../text';

export interface Evidence {
  task: Task;
  output: string;
  score: number;
  feedback: string;
}

export interface Prompt {
  system: string;
  user: string;
}

/** What else a proposer is told. Hooks get these fields as they are. */
export interface Briefing {
  /** Recent proposals for this artifact that came to nothing. */
  tried: { proposal: string; outcome: string; reason?: string }[];
  /** With `parallel: section`: the only keys or files that it may change. */
  section?: string[];
  /** Asks for an adapter: these artifacts break their contract. Each one's old text; the new one is among the others. */
  adaptTo?: Record<string, string>;
}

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
  allowExamples: boolean;
  contextTokens: number;
}

/** Low enough to hold for code and for most languages. */
const CHARS_PER_TOKEN = 3;
const FEWEST_CHARS_PER_FAILURE = 600;
const REPLY_FORMAT =
  'Think briefly if you need to, then put your answer alone between <proposal> and </proposal>.';

export const BREAKING_MARK = '<breaking/>';

function tagged(tag: string, body: string): string {
  return `<${tag}>\n${body}\n</${tag}>`;
}

function describeFailure({ task, output, score, feedback }: Evidence, chars: number): string {
  const fields: [string, string, number][] = [
    ['input', task.input, 0.35],
    ['expected', asText(task.expected), 0.15],
    ['output', output, 0.3],
    ['feedback', feedback, 0.2],
  ];
  // Short fields leave their share to the long ones.
  const spare = fields.reduce(
    (total, [, text, share]) => total + Math.max(0, share * chars - text.length),
    0,
  );
  const long = fields.filter(([, text, share]) => text.length > share * chars).length;
  const parts = fields
    .filter(([tag, text]) => text !== '' || tag === 'output')
    .map(([tag, text, share]) =>
      tagged(tag, clipped(text, Math.floor(share * chars + spare / Math.max(1, long)))),
    );
  return tagged('failure', [...parts, `score: ${score}`].join('\n'));
}

/** The artifact is always whole, since a model can't rewrite what it can't see. The rest shares what is left. */
export function reflectionPrompt(request: ReflectionRequest): Prompt {
  const { artifact, rules, rendered, goal, allowExamples, tried, section, adaptTo, dependants } = request;
  const placeholders = (rules.strategy === 'file-tree' ? [] : templateColumns(rendered)).map(
    (column) => `{{${column}}}`,
  );
  const system = [
    `You improve "${artifact}", the instructions that an AI agent follows. You are shown tasks that it got wrong.`,
    goal && `The agent's purpose: ${goal}`,
    adaptTo
      ? `It relies on ${Object.keys(adaptTo).join(', ')}, whose format is changing. Adapt it to the new format, and change nothing else.`
      : 'Find the general cause of the first failure, and fix it in a way that also helps on tasks you have not seen.',
    section && `Change only these: ${section.join(', ')}.`,
    !adaptTo &&
      dependants.length > 0 &&
      `If your change alters a format that ${dependants.join(', ')} relies on, write ${BREAKING_MARK} before your answer.`,
    !allowExamples && 'Do not copy a task or its answer into the instructions.',
    placeholders.length > 0 && `The text must keep ${placeholders.join(', ')} and gain no other placeholder.`,
    strategies[rules.strategy].instructions(rules),
    `The whole text must stay under ${rules.maxChars} characters.`,
    `${REPLY_FORMAT} If no change would help, answer <proposal>NONE</proposal>.`,
  ]
    .filter(Boolean)
    .join('\n');

  const room = Math.max(
    FEWEST_CHARS_PER_FAILURE,
    request.contextTokens * CHARS_PER_TOKEN - system.length - rendered.length - 400,
  );
  const others = [
    ...Object.entries(request.others),
    ...Object.entries(adaptTo ?? {}).map(([id, text]) => [`${id}, before its change`, text] as const),
  ];
  const context = others.map(([id, text]) =>
    tagged('other-instructions', `${id}:\n${clipped(text, Math.floor(room / 4 / others.length))}`),
  );
  const attempts = tried.map(
    ({ proposal, outcome, reason = '' }) => `${outcome} (${reason}): ${clipped(proposal, 300)}`,
  );
  if (attempts.length > 0)
    context.push(tagged('already-tried', clipped(attempts.join('\n'), Math.floor(room / 5))));
  const left = room - context.join('').length;
  const shown = request.evidence.slice(0, Math.max(1, Math.floor(left / FEWEST_CHARS_PER_FAILURE)));
  const failures = shown.map((each) => describeFailure(each, Math.floor(left / shown.length) - 120));
  return { system, user: [tagged('current', rendered), ...context, ...failures].join('\n\n') };
}

export function mergePrompt(before: string | null, rivals: readonly string[]): Prompt {
  return {
    system: [
      "Each rewrite below fixes a different fault in the same text, which is part of an AI agent's instructions.",
      'Write one version that keeps the improvement of each, in the same format, with every placeholder intact.',
      REPLY_FORMAT,
    ].join('\n'),
    user: [tagged('original', before ?? ''), ...rivals.map((rival) => tagged('rewrite', rival))].join('\n\n'),
  };
}

/** The answer in a model's reply: null for NONE, and undefined if its tag never closes. */
export function proposalIn(reply: string): string | null | undefined {
  const start = reply.lastIndexOf('<proposal>');
  const end = reply.lastIndexOf('</proposal>');
  if (start > end) return undefined;
  const text = (start === -1 ? reply : reply.slice(start + '<proposal>'.length, end)).trim();
  return /^none\.?$/i.test(text) ? null : text;
}

/** The model-free proposer: the failed task itself, as a worked example. */
export function exampleProposal(rules: ArtifactRules, rendered: string, { task }: Evidence): string {
  const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const example = `Input: ${oneLine(task.input)} => Answer: ${oneLine(asText(task.expected))}`;
  if (rules.strategy !== 'single-slot') return example;
  if (rendered.includes(example)) return rendered;
  // A template ends with its question, so examples go before it.
  return (templateColumns(rendered).length > 0 ? [example, rendered] : [rendered.trimEnd(), example])
    .join('\n')
    .trimStart();
}
