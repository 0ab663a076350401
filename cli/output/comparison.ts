// A comparison, for a terminal and for a pull request.
import type { ComparedSide, ComparedTask, Comparison } from '../../client';
import { dollars, oneLine, spending, whole } from '../../core/figures';
import { asText } from '../../core/json';
import { signed } from '../../core/ledger/describe';
import { counted } from '../../core/text';
import { table } from './terminal';

/** The outcome of `--require`. */
export interface Check {
  require: string;
  passed: boolean;
  reason?: string;
}

const MOST_LISTED = 10;
const BIAS =
  'A search uses these rows, so they flatter what it made of them. Only a sealed test is unbiased.';

function gainLine({ gain, interval: [low, high], tasks, split, fixed, broken }: Comparison): string {
  return (
    `${signed(gain)} (95% interval ${signed(low)} to ${signed(high)}) on ${counted(tasks, `${split} task`)}: ` +
    `${whole(fixed.length)} fixed, ${whole(broken.length)} broken`
  );
}

function figureRows({ a, b, sides }: Comparison): string[][] {
  const row = (title: string, show: (side: ComparedSide) => string): string[] => [
    title,
    show(sides.a),
    show(sides.b),
  ];
  const has = (key: 'usd' | 'tokens'): boolean => sides.a[key] + sides.b[key] > 0;
  return [
    ['Score', a.toFixed(3), b.toFixed(3)],
    ...Object.keys(sides.a.measures ?? {}).map((name) =>
      row(
        oneLine(name, 40).replace(/[^\p{L}\p{N} .-]/gu, ' '),
        ({ measures }) => measures?.[name]?.toPrecision(3) ?? '',
      ),
    ),
    ...(has('usd')
      ? [row('Cost of 1,000 tasks', ({ usd }) => (usd > 0 ? dollars(1000 * usd) : 'not known'))]
      : []),
    ...(has('tokens') ? [row('Tokens a task', ({ tokens }) => whole(tokens))] : []),
    row('Latency, mean', ({ seconds }) => `${seconds.toFixed(2)} s`),
    row('Latency, 95th percentile', ({ p95Seconds }) => `${p95Seconds.toFixed(2)} s`),
  ];
}

function checkLine({ require, passed, reason = '' }: Check): string {
  return passed ? `Passed: ${require}` : `Failed: ${require}, since ${reason}`;
}

function listsOf({ broken, fixed }: Comparison): [string, ComparedTask[], number][] {
  return Object.entries({ Broken: broken, Fixed: fixed })
    .filter(([, tasks]) => tasks.length > 0)
    .map(([title, tasks]) => [title, tasks.slice(0, MOST_LISTED), Math.max(0, tasks.length - MOST_LISTED)]);
}

export function describeComparison(comparison: Comparison, check: Check | undefined): string {
  const { sides, usage } = comparison;
  const lists = listsOf(comparison).map(([title, tasks, more]) => {
    const rows = tasks.map(({ id, input, expected, a, b }) =>
      [
        [id, 16],
        [input, 44],
        [asText(expected), 20],
        [a.output, 24],
        [b.output, 24],
      ].map(([text, width]) => oneLine(String(text), Number(width))),
    );
    const listed = table([[title.toUpperCase(), 'INPUT', 'EXPECTED', 'A', 'B'], ...rows]);
    return more > 0 ? `${listed}\nand ${whole(more)} more; --json has them all` : listed;
  });
  return [
    table([
      ['', `A: ${oneLine(sides.a.name, 40)}`, `B: ${oneLine(sides.b.name, 40)}`],
      ...figureRows(comparison),
    ]),
    ...lists,
    [
      `Gain ${gainLine(comparison)}`,
      BIAS,
      `It took ${spending(usage)}.`,
      ...(check ? [checkLine(check)] : []),
    ].join('\n'),
  ].join('\n\n');
}

/** In a code span, a user's text can't become markup, a link or a mention. */
function code(text: string, width: number): string {
  const line = oneLine(text, width);
  const fence = '`'.repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)));
  return line === '' ? '(empty)' : `${fence} ${line} ${fence}`;
}

export function comparisonAsMarkdown(comparison: Comparison, check: Check | undefined): string {
  const { a, b } = comparison.sides;
  const figures = [['', 'A', 'B'], [':--', '--:', '--:'], ...figureRows(comparison)];
  const lists = listsOf(comparison).map(([title, tasks, more]) =>
    [
      `#### ${title}\n`,
      ...tasks.map(
        (task) =>
          `- ${code(task.input, 120)}: ${code(task.a.output, 60)} → ${code(task.b.output, 60)}` +
          (task.expected === undefined ? '' : `, expected ${code(asText(task.expected), 60)}`),
      ),
      ...(more > 0 ? [`- and ${whole(more)} more`] : []),
    ].join('\n'),
  );
  return [
    `### ${code(a.name, 80)} (A) against ${code(b.name, 80)} (B)`,
    ...(check ? [`**${checkLine(check)}**`] : []),
    `Gain ${gainLine(comparison)}.`,
    figures.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    ...lists,
    BIAS,
  ].join('\n\n');
}
