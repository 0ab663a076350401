import type { Settlement } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { seededRandom } from '../../core/random';
import type { StopReason } from '../../core/run/events';
import { REFUSALS_REMEMBERED } from '../../core/search/briefing';
import type { Search } from '../../core/search/search';
import { isBetter, type Place } from './node';
import { chooseInspirations, chooseMove } from './policy';
import type { NodePlan, RerunPlan } from './records';
import {
  addMark,
  callsPerRerun,
  callsPerRun,
  ranked,
  remembered,
  type Tree,
  type TreeSettings,
} from './tree';

export interface Growing {
  settings: TreeSettings;
  tree: Tree;
  /** The program that the run began with. */
  start: Hash;
  /** The next node's number, and the proposals that have been refused since the last node. */
  next: number;
  refused: Settlement[];
  refusedInARow: number;
  /** Nodes to take up again, ahead of new ones. */
  unfinished: number[];
}

export interface Rerunning extends RerunPlan {
  settings: TreeSettings;
}

/** After this many, the fault is more likely in the proposer or the evaluator than in the programs. */
const MOST_FAILURES = 40;

export function newGrowing(
  settings: TreeSettings,
  tree: Tree,
  start: Hash,
  unfinished: number[] = [],
): Growing {
  const next = 1 + Math.max(0, ...unfinished, ...tree.marks.map(({ number }) => number));
  return { settings, tree, start, next, refused: [], refusedInARow: 0, unfinished };
}

/** Each slot grows one node after another: choose → write → run → review → record. */
export async function growTree(search: Search<Growing>, state: Growing): Promise<void> {
  const { tree, start, settings } = state;
  const growing = new Set<Place>();
  let open = 0;

  function planNode(isSeed: boolean): NodePlan {
    const number = isSeed ? 0 : (state.unfinished.shift() ?? state.next++);
    const random = seededRandom(search.settings.seed, 'node', number);
    const move = isSeed
      ? ({ stage: 'seed', parent: null, repairs: 0 } as const)
      : chooseMove(tree, [...growing], settings, random);
    const place = { number, ...move };
    growing.add(place);
    const { direction, archive } = settings;
    const plan: NodePlan = { place, start, memory: remembered(tree, direction), refused: state.refused };
    if (tree.archive && archive && move.stage === 'improve')
      plan.inspirations = chooseInspirations(tree.archive, place, { ...archive, direction }, random);
    return plan;
  }

  async function grow(isSeed = false): Promise<void> {
    open++;
    let plan: NodePlan | undefined;
    const calls = callsPerRun(settings) + Number(!isSeed);
    // It is chosen once it has a slot, and so from the newest tree.
    const grown = await search.spend('growNode', () => ({ plan: (plan = planNode(isSeed)) }), {
      // Writing and reviewing are what cost tokens.
      kind: isSeed ? 'rollout' : 'proposal',
      calls,
      fewestCalls: calls,
      rank: 1,
      isWanted: () => reasonToStop() === undefined,
    });
    const { marks = [], settlements = [] } = grown ?? {};
    for (const mark of marks) addMark(tree, mark, settings.direction);
    state.refused = marks.length > 0 ? [] : [...state.refused, ...settlements].slice(-REFUSALS_REMEMBERED);
    state.refusedInARow = marks.length > 0 ? 0 : state.refusedInARow + settlements.length;
    if (grown) search.tell(grown);
    if (plan) growing.delete(plan.place);
    open--;
  }

  function reasonToStop(): StopReason | undefined {
    const { direction, target, nodes = Infinity } = settings;
    const best = ranked(tree, direction)[0]?.score ?? null;
    if (target !== undefined && best !== null && !isBetter(direction, target, best)) return 'target';
    if (
      tree.sinceBest >= (search.settings.patience ?? Infinity) ||
      Math.max(state.refusedInARow, best === null ? tree.nodes : 0) >= MOST_FAILURES
    )
      return 'patience';
    return tree.nodes >= nodes ? 'budget' : undefined;
  }

  const isOver = (): boolean => search.isOver !== false || reasonToStop() !== undefined;
  // A step waits behind each one in flight, so that no slot is handed back between them.
  const hasRoom = (): boolean =>
    open < 2 * search.budget().slots && tree.nodes + open < (settings.nodes ?? Infinity);

  if (start !== settings.blank && !tree.marks.some(({ stage }) => stage === 'seed')) {
    const seeded = grow(true);
    // With no drafts to make, there is nothing to do but build on it.
    if (settings.drafts === 0) await seeded;
  }
  while (!isOver() || open > 0) {
    while (!isOver() && hasRoom()) void grow();
    await search.until(() => (isOver() ? open === 0 : hasRoom()));
  }
  if (search.isOver === 'handover' && reasonToStop() === undefined) await search.continueFrom(state);
  search.stop(reasonToStop());
}

/** Runs the best nodes again, and has the report written. */
export async function rerun(search: Search<Rerunning>, { settings, ...plan }: Rerunning): Promise<void> {
  const calls = plan.finalists.length * callsPerRerun(settings) + Number(settings.reports);
  const terms = { kind: 'rollout', calls, isAwaited: true } as const;
  const reruns = await search.spend('rerunBest', () => ({ plan }), terms);
  if (reruns) search.tell(reruns);
}
