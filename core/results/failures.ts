// What a prompt still gets wrong: the kinds of failure, the labels that it confuses, and rows that may be mislabelled.
import { byText, groupBy } from '../collections';
import { asText, type Json } from '../json';
import { oneLine } from '../figures';
import { predictionOf } from '../scorers/macro-f1';
import { bare } from '../scorers/words';
import { folded } from '../text';

export interface Reply {
  output: string;
  feedback: string;
  agentFailed: boolean;
  /** `gc` has removed it, so only its score is known. */
  removed?: true;
}

/** Rows are expected labels and columns are answers, with one more column for replies that are no label. */
export interface ConfusionMatrix {
  labels: string[];
  counts: number[][];
}

const KIND_CHARS = 90;
/** One variant's mistake says nothing of the label. */
const FEWEST_VARIANTS = 2;

/** Reads replies against a set of labels, or against none. */
export class ReplyReader {
  private readonly named: Map<string, string>;

  constructor(private readonly labels: readonly string[] | undefined) {
    this.named = new Map(labels?.map((label) => [bare(label), label]));
  }

  /** The label that a reply gives, or without labels its final answer. Undefined if it has none. */
  answerIn({ output, agentFailed }: Reply, expected: Json | undefined): string | undefined {
    const { said } = predictionOf(agentFailed ? '' : output, expected);
    return this.labels ? this.named.get(said) : said || undefined;
  }

  kindOf(reply: Reply, expected: Json | undefined): string {
    const { output, feedback, agentFailed } = reply;
    const due = asText(expected);
    if (reply.removed) return 'A reply that is no longer stored';
    if (agentFailed) return shapeOf(feedback, []);
    if (output.trim() === '') return 'An empty reply';
    const answer = this.answerIn(reply, expected);
    const truth = this.named.get(bare(due)) ?? due;
    if (this.labels && answer !== undefined)
      return answer === truth ? shapeOf(feedback, [due, output]) : confusionKind(truth, answer);
    const words = (text: string): string =>
      ` ${folded(text)
        .replace(/[^\p{L}\p{N}]+/gu, ' ')
        .trim()} `;
    if (words(due).trim() !== '' && words(output) !== words(due) && words(output).includes(words(due)))
      return 'The expected answer, among other words';
    return this.labels ? 'A reply that is none of the labels' : shapeOf(feedback, [due, output]);
  }

  confusionIn(rows: readonly { expected?: Json; reply: Reply }[]): ConfusionMatrix | null {
    if (this.labels === undefined) return null;
    const labels = [...this.labels];
    const places = new Map(labels.map((label, index) => [label, index]));
    const counts = labels.map(() => new Array<number>(labels.length + 1).fill(0));
    for (const { expected, reply } of rows.filter((each) => !each.reply.removed)) {
      const row = counts[places.get(this.named.get(bare(asText(expected))) ?? '') ?? -1];
      const column = places.get(this.answerIn(reply, expected) ?? '') ?? labels.length;
      if (row) row[column] = (row[column] ?? 0) + 1;
    }
    return { labels, counts };
  }

  /**
   * The one answer that all variants gave to a task that none passed. A reply with no answer in it says nothing of
   * the expected one, and is left out.
   */
  sharedMistake(
    failures: readonly (Reply & { variant: string })[],
    expected: Json | undefined,
  ): { answer: string; variants: number } | undefined {
    const answered = failures.flatMap((reply) => {
      const answer = this.answerIn(reply, expected);
      return answer === undefined ? [] : [{ answer, variant: reply.variant }];
    });
    const [answer, other] = new Set(answered.map((each) => each.answer));
    const variants = new Set(answered.map(({ variant }) => variant)).size;
    const isDoubt = expected !== undefined && other === undefined && variants >= FEWEST_VARIANTS;
    return isDoubt && answer !== undefined ? { answer, variants } : undefined;
  }
}

export function confusionKind(truth: string, answer: string): string {
  return `${truth} taken for ${answer}`;
}

/** Feedback without what is particular to one task. */
function shapeOf(feedback: string, particulars: readonly string[]): string {
  const general = particulars
    .map((text) => text.trim())
    .filter((text) => text.length > 1)
    .reduce((text, particular) => text.replaceAll(particular, '…'), feedback)
    .replace(/"[^"\n]*"/g, '"…"')
    .replace(/-?\d+(?:[.,]\d+)*/g, '#');
  return oneLine(general, KIND_CHARS) || 'A wrong answer';
}

/** The commonest first. */
export function groupsOf(
  failures: readonly { id: string; kind: string }[],
): { kind: string; tasks: string[] }[] {
  return [...groupBy(failures, ({ kind }) => kind)]
    .map(([kind, rows]) => ({ kind, tasks: rows.map(({ id }) => id) }))
    .sort((a, b) => b.tasks.length - a.tasks.length || byText(a.kind, b.kind));
}
