// A run's side of `method: tree`: its best node goes to `dev`, and at the end must hold up when it is run again.
import { type Head } from '../artifacts/artifact';
import { UNLIMITED } from '../budget/resources';
import { clamp, mapValues } from '../collections';
import { required } from '../errors';
import type { Hash } from '../names';
import type { Finale } from '../tree/messages';
import { isBetter, type Mark } from '../tree/node';
import {
  addMark,
  callsPerRerun,
  emptyTree,
  ranked,
  remembered,
  type Tree,
  type TreeSettings,
} from '../tree/tree';
import { adopt } from './adoption';
import { addHolder } from './holders';
import { fail } from './standing';
import { note, totalUsage, type RunState } from './state';

export interface TreeProgress {
  tree: Tree;

  finale?: Finale;
}

export interface BestNode {
  node: number;
  /** From its second run, if it has had one. */
  score: number;
  searchScore: number;
  rerun: boolean;
  code: Hash;
  files?: Hash;
}

const MOST_FINALISTS = 5;

function partsOf(state: RunState): [TreeProgress, TreeSettings] {
  return [(state.growth ??= { tree: emptyTree() }), required(state.settings.tree, 'tree settings')];
}

export function receiveMarks(state: RunState, marks: readonly Mark[]): void {
  const [{ tree }, { direction }] = partsOf(state);
  for (const mark of marks) {
    const isBest = addMark(tree, mark, direction);
    const { number: node, parent, stage, score } = mark;
    note(state, { type: 'node', node, parent, stage, score, isBest });
    if (stage === 'seed') continue;
    const outcome = isBest ? 'committed' : score === null ? 'buggy' : 'rejected';
    state.outcomes[outcome] = (state.outcomes[outcome] ?? 0) + 1;
  }
  if (!awaitsSeed(state)) adoptBest(state);
}

/** Until the program that the run began with has its score, no other is known to be better. */
export function awaitsSeed({ opening, settings, growth }: RunState): boolean {
  const hasSeed = Object.values(opening?.head ?? {}).some(({ blob }) => blob !== settings.tree?.blank);
  return hasSeed && !growth?.tree.marks.some(({ stage }) => stage === 'seed');
}

export function beginFinale(state: RunState): void {
  const [{ tree }, settings] = partsOf(state);
  const left =
    (state.settings.budget.calls ?? UNLIMITED) - totalUsage(state).calls - Number(settings.reports);
  const finalists = ranked(tree, settings.direction).slice(
    0,
    clamp(Math.floor(left / callsPerRerun(settings)), 1, MOST_FINALISTS),
  );
  if (finalists.length > 0)
    addHolder(state, {
      purpose: 'rerun',
      pairs: finalists.length,
      finalists,
      memory: remembered(tree, settings.direction),
    });
}

export function concludeTree(state: RunState): void {
  const [{ tree, finale }] = partsOf(state);
  for (const { node, score } of finale?.reruns ?? []) note(state, { type: 'rerun', node, score });
  if (!awaitsSeed(state)) adoptBest(state);
  if (bestOf(state)) return;
  const problem = finale?.reruns.length
    ? 'each of the best nodes failed when it was run again'
    : tree.nodes > 0
      ? `every node failed (${tree.nodes} of ${tree.nodes})`
      : 'no proposal became a program that could be run';
  fail(state, `${problem}. "ratchet ${tree.nodes > 0 ? `tree ${state.run.id}` : 'log --cards'}" shows why.`);
}

/** Once nodes have been run again, only those runs count. If they all failed, the seed is what is left. */
export function bestOf({ growth, settings }: RunState): BestNode | undefined {
  if (growth === undefined || settings.tree === undefined) return undefined;
  const { direction } = settings.tree;
  const reruns = growth.finale?.reruns ?? [];
  const isUnsettled = !growth.finale?.isComplete && reruns.every(({ score }) => score === null);
  let best: BestNode | undefined;
  for (const { number: node, score: searchScore, code, stage } of ranked(growth.tree, direction)) {
    const rerun = reruns.find((each) => each.node === node);
    const score = rerun ? rerun.score : isUnsettled || stage === 'seed' ? searchScore : null;
    if (score !== null && searchScore !== null && isBetter(direction, score, best?.score))
      best = { node, score, searchScore, rerun: rerun !== undefined, code, files: rerun?.files };
  }
  return best;
}

/** The run's own best, even where another run has moved `dev` meanwhile. */
export function headOfTree(state: RunState): Head {
  const code = bestOf(state)?.code;
  return mapValues(state.opening?.head ?? {}, (start, id) => {
    const blob = code ?? start.blob;
    const now = state.head[id];
    return now?.blob === blob ? now : { ...start, blob };
  });
}

function adoptBest(state: RunState): void {
  const best = bestOf(state);
  adopt(
    state,
    best?.code,
    best
      ? `node ${best.node} scored ${best.score}${best.rerun ? ' when it was run again' : ''}`
      : 'no node held up',
  );
}
