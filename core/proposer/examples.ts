// Edits that come from the data, with no model: worked examples, and the list of labels.
import { uniqBy } from 'es-toolkit/array';
import { groupBy } from '../collections';
import { asText } from '../json';
import { shuffled, type Random } from '../random';
import type { Evidence } from '../search/briefing';
import { transcriptOf } from '../strategies/transcripts';
import type { Task } from '../tasks/task';
import { folded } from '../text';

export interface Example {
  task: Task;
  answer: string;
}

type Sources = { failures: Evidence[]; successes: Evidence[]; spare: Task[]; labels?: string[] };

const MOST_LABELS = 100;
const LONGEST_LABEL = 80;
const IN_SET = { labelled: 20, perLabel: 2, other: 4 };
/** About a thousand tokens, which every call of the shipped prompt then pays for. */
const MOST_CHARS_IN_SET = 4000;
/** An output that is this much longer than the answer shows how the answer was reached. */
const REASONING_CHARS = 40;

/** The expected values, if they are a few short ones that recur, and not numbers that happen to. */
export function labelsOf(tasks: readonly Task[]): string[] | undefined {
  const answers = tasks.map(({ expected }) => asText(expected));
  const values = uniqBy(answers, folded);
  const isLabel = (value: string): boolean =>
    value !== '' && value.length <= LONGEST_LABEL && !/^[[{]|\n/.test(value);
  const areNumbers = values.length > 10 && values.every((value) => !Number.isNaN(Number(value)));
  const recur = values.length > 1 && values.length <= Math.min(MOST_LABELS, tasks.length / 2);
  return recur && !areNumbers && values.every(isLabel) ? values.sort() : undefined;
}

export function labelInstruction(labels: readonly string[]): string {
  return `Classify the message. Reply with exactly one of these labels and nothing else: ${labels.join(', ')}.`;
}

/**
 * The agent's own right answers where they show reasoning. Otherwise expected values, failures first, and for labels
 * one of each before a second of any. `spare` tasks are for the labels that no rollout has met.
 */
export function chooseExamples(
  { failures, successes, spare, labels }: Sources,
  { most, text, usesExpected }: { most: number; text: string; usesExpected: boolean },
  random: Random,
): Example[] {
  const isNew = ({ task, answer }: Example): boolean => answer !== '' && !text.includes(oneLine(task.input));
  const asExample = ({ task, output }: Evidence): Example => ({ task, answer: output.trim() });
  const isReasoned = ({ task, answer }: Example): boolean =>
    answer.length > asText(task.expected).length + REASONING_CHARS;
  const own = successes.map(asExample);
  // Bare answers would teach an agent that reasons to stop. Until it has passed once, or failed often, it may be one.
  const isEarly = own.length === 0 && failures.length < Math.min(IN_SET.other, most / 2);
  const reasons = !labels && (isEarly ? failures.map(asExample) : own).some(isReasoned);
  const given = [...failures.map(({ task }) => task), ...shuffled(spare, random)].map((task) => ({
    task,
    answer: asText(task.expected),
  }));
  const pool = (reasons ? own.filter(isReasoned) : usesExpected ? given : own).filter(isNew);
  const distinct = [...new Map(pool.map((example) => [example.task.id, example])).values()];
  const turns = [...groupBy(distinct, ({ answer }) => (labels ? folded(answer) : '')).values()]
    .flatMap((alike) => alike.map((example, turn) => ({ example, turn })))
    .sort((a, b) => a.turn - b.turn);

  const chosen: Example[] = [];
  const size = Math.min(most, labels ? IN_SET.labelled : IN_SET.other);
  let room = MOST_CHARS_IN_SET;
  for (const { example, turn } of turns) {
    const chars = example.task.input.length + example.answer.length;
    if (labels && turn >= IN_SET.perLabel && chosen.length >= IN_SET.other) break;
    if (chosen.length === size || chars > room) continue;
    room -= chars;
    chosen.push(example);
  }
  return shuffled(chosen, random);
}

export function writeExamples(examples: readonly Example[]): string {
  return transcriptOf(examples.map(({ task, answer }) => [oneLine(task.input), oneLine(answer)]));
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
