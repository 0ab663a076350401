// One rollout's journal, turn by turn.
import { union, zipWith } from 'es-toolkit/array';
import type { Cost } from '../../core/budget/usage';
import { NotFoundError, required } from '../../core/errors';
import { asText, isRecord, parseJson, type Json } from '../../core/json';
import type { Hash } from '../../core/names';
import { clipped } from '../../core/text';
import { journalKey, readSummary, type JournalEntry } from '../../infra/runs/journal';
import { FOLDER, typeOf, type Manifest } from '../../infra/sandbox/file-tree';
import type { Archive } from '../../infra/store/archive';
import { readEach } from '../../infra/store/batches';
import { attemptsOf } from '../results/attempts';
import { shownTask, type ShownTask } from './pairs';
import type { RunSource } from './sources';

export interface Step {
  title: string;
  /** The rollout was taken up from its journal just before this step. */
  resumed: boolean;
  cost: Cost;
  requests: number;
  blocks: { label: string; text: string }[];
  /** What it changed in the workspace, each after a +, − or ~. */
  files: string[];
}

export interface Rollout {
  task: ShownTask;
  steps: Step[];
  /** How many more there are. */
  omitted: number;
  output: string;
  score: number;
  feedback: string;
  ms: number;
}

const MOST_CHARS = 20_000;
const MOST_STEPS = 300;
const MOST_FILES = 50;

const LABELS: Record<string, string> = {
  text: 'Reply',
  output: 'Output',
  state: 'State',
  error: 'Error',
  failure: 'Error',
  score: 'Score',
  feedback: 'Feedback',
};

/** Frozen tests, then each turn with its requests before it and its tools after it, then the scoring. */
function placeOf(part: string): number[] {
  const [, turn, rest = ''] = /^turn-(\d+)(.*)$/.exec(part) ?? [];
  const nth = Number(/\d+$/.exec(turn === undefined ? part : rest)?.[0] ?? 0);
  if (turn === undefined)
    return [part.startsWith('tests-') ? 0 : 2, 0, Number(!part.includes('.model-')), nth];
  return [1, Number(turn), rest.startsWith('.model-') ? 0 : rest === '.tools' ? 2 : 1, nth];
}

function byPlace(a: string, b: string): number {
  return zipWith(placeOf(a), placeOf(b), (one, other) => one - other).find(Boolean) ?? 0;
}

function titleOf(part: string): string {
  return part
    .replace(/^turn-(\d+)/, (_, turn: string) => `Turn ${Number(turn) + 1}`)
    .replace(/\.model-(\d+)$/, (_, nth: string) => `, model request ${Number(nth) + 1}`)
    .replace(/\.tools$/, ', tools')
    .replace(/-again-(\d+)$/, ', try $1')
    .replace(/-probe-\d+$/, ', a check that the model answers')
    .replace(/^tests-/, 'Frozen tests of ')
    .replace(/^judge-\d+\.?/, 'Judge ')
    .replace(/^scorer\.?/, 'Scorer ')
    .replace(/ (?=,|$)/, '');
}

function pretty(value: Json | undefined): string {
  const parsed = typeof value === 'string' && /^[[{]/.test(value) ? (parseJson(value) ?? value) : value;
  return clipped(
    typeof parsed === 'object' && parsed !== null ? JSON.stringify(parsed, null, 2) : asText(parsed),
    MOST_CHARS,
  );
}

function blocksOf(value: Json): Step['blocks'] {
  if (!isRecord(value)) return [{ label: 'Result', text: value === null ? 'Passed' : pretty(value) }];
  const { toolUse, results, reply } = value;
  const calls = isRecord(toolUse) && Array.isArray(toolUse.calls) ? toolUse.calls : [];
  const blocks = [
    ...Object.entries(LABELS).map(([key, label]) => ({ label, text: pretty(value[key]) })),
    ...calls.flatMap((call) =>
      isRecord(call) ? [{ label: `Calls ${asText(call.name)}`, text: pretty(call.input) }] : [],
    ),
    ...(Array.isArray(results) ? results : []).map((result) => ({ label: 'Result', text: pretty(result) })),
    { label: "The model's reply", text: isRecord(reply) ? pretty(reply.body) : '' },
  ];
  return blocks.filter(({ text }) => text !== '');
}

function changesBetween(before: Manifest | undefined, after: Manifest): string[] {
  const paths = [...new Set([...Object.keys(before ?? {}), ...Object.keys(after)])].sort();
  return paths
    .filter((path) => typeOf(required(after[path] ?? before?.[path], path)) !== FOLDER)
    .filter((path) => before?.[path]?.blob !== after[path]?.blob)
    .map((path) => (before === undefined ? path : `${!before[path] ? '+' : after[path] ? '~' : '−'} ${path}`))
    .slice(0, MOST_FILES);
}

export async function readRollout(source: RunSource, { rollout: id }: { rollout: Hash }): Promise<Rollout> {
  const { archive, spec } = source;
  const task = (await attemptsOf(source)).taskOf.get(id);
  const summary = task && (await readSummary(archive, id));
  if (!task || !summary) throw new NotFoundError(`run ${spec.id} has no such rollout to show`);

  const billed = summary.bills.map(({ part }) => part);
  const parts = union(billed, await partsOf(archive, id)).sort(byPlace);
  const entries = await readEach(parts.slice(0, MOST_STEPS), async (part) => {
    const stored = await archive.read<JournalEntry<Json>>(journalKey(id, part));
    // A hook's last reply may be stored only with its score.
    const last: Json = summary.agentFailed ? { error: summary.feedback } : { output: summary.output };
    const bill = summary.bills.find((each) => each.part === part);
    return { part, cost: { tokens: 0, usd: 0 }, requests: 0, ...bill, value: last, ...stored };
  });

  const steps: Step[] = [];
  let workspace: Manifest | undefined;
  for (const { part, cost, requests, resumed = false, value } of entries) {
    const left =
      isRecord(value) && typeof value.workspace === 'string'
        ? await archive.value<Manifest>(value.workspace)
        : undefined;
    const files = left ? changesBetween(workspace, left) : [];
    steps.push({ title: titleOf(part), resumed, cost, requests, blocks: blocksOf(value), files });
    workspace = left ?? workspace;
  }
  const { output, score, feedback, ms } = summary;
  const omitted = parts.length - steps.length;
  return {
    task: shownTask(task, MOST_CHARS),
    steps,
    omitted,
    output: clipped(output, MOST_CHARS),
    score,
    feedback,
    ms,
  };
}

/** Work that cost nothing, such as a turn's tools, has an entry and no bill. */
async function partsOf(archive: Archive, id: Hash): Promise<string[]> {
  const [, shard = '', prefix = ''] = /^(.*)\/(.*)$/.exec(journalKey(id, '')) ?? [];
  const names = (await archive.list(shard)).filter((name) => name.startsWith(prefix));
  return names.map((name) => name.slice(prefix.length)).filter((part) => part !== 'score');
}
