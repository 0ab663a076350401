// A run's side of `method: tree`: its best node goes to `dev`, and at the end must hold up when it is run again.
import { clamp } from 'es-toolkit/math';
import type { Head } from '../../core/artifacts/artifact';
import { UNLIMITED } from '../../core/budget/resources';
import { mapValues } from '../../core/collections';
import { required } from '../../core/errors';
import type { Steering } from '../../core/method/method';
import { adopt, startSearch, superviseSearch } from '../../core/run/adoption';
import { recordSettlements } from '../../core/run/findings';
import { note, openingOf, totalUsage, type RunState } from '../../core/run/state';
import { fail } from '../../core/run/transitions';
import { outlineOfArchive } from './archive';
import { isBetter, type Mark } from './node';
import type { BestNode, Growth, Reruns, TreeProgress } from './records';
import { newGrowing, type Rerunning } from './search';
import {
  addMark,
  callsForReruns,
  callsPerRerun,
  emptyTree,
  ranked,
  remembered,
  type TreeSettings,
} from './tree';

const MOST_FINALISTS = 5;

export const treeSteering: Steering = {
  budgeting: ({ tree }) => ({ finalCalls: tree && callsForReruns(tree), hasLongCalls: true }),
  neededSplits: () => [],
  async prepare(state, ask) {
    state.tree = await ask('recoverTree', {});
  },
  steer(state) {
    const [{ tree, unfinished }, settings] = partsOf(state);
    const start = required(Object.values(openingOf(state).head)[0], 'program').blob;
    superviseSearch(state, newGrowing(settings, tree, start, unfinished));
  },
  receive(state, news: Growth | Reruns) {
    if ('reruns' in news) return void (partsOf(state)[0].reruns = news);
    recordSettlements(state, news.settlements);
    receiveMarks(state, news.marks);
  },
  recheck(state) {
    const [{ tree }, settings] = partsOf(state);
    const left =
      (state.settings.budget.calls ?? UNLIMITED) - totalUsage(state).calls - Number(settings.reports);
    const affordable = clamp(Math.floor(left / callsPerRerun(settings)), 1, MOST_FINALISTS);
    const finalists = ranked(tree, settings.direction).slice(0, affordable);
    const start: Rerunning = { settings, finalists, memory: remembered(tree, settings.direction) };
    if (finalists.length > 0) startSearch(state, start, { purpose: 'recheck', pairs: finalists.length });
  },
  conclude(state) {
    const [{ tree, reruns: done }] = partsOf(state);
    for (const { node, score } of done?.reruns ?? []) note(state, { type: 'rerun', node, score });
    adoptBest(state);
    if (bestOf(state)) return;
    const problem = done?.reruns.length
      ? 'each of the best nodes failed when it was run again'
      : tree.nodes > 0
        ? `every node failed (${tree.nodes} of ${tree.nodes})`
        : 'no proposal became a program that could be run';
    const command = tree.nodes > 0 ? `tree ${state.run.id}` : 'log --cards';
    fail(state, `${problem}. "ratchet ${command}" shows why.`);
  },
  status(state) {
    const [{ tree, reruns }, { direction }] = partsOf(state);
    return {
      head: headOfTree(state),
      tree: {
        ...tree,
        archive: tree.archive && outlineOfArchive(tree.archive),
        direction,
        best: bestOf(state),
        awaitsSeed: awaitsSeed(state),
        report: reruns?.report,
      },
    };
  },
};

function partsOf(state: RunState): [TreeProgress, TreeSettings] {
  return [
    (state.tree ??= { tree: emptyTree(state.settings.tree?.archive) }),
    required(state.settings.tree, 'tree settings'),
  ];
}

function receiveMarks(state: RunState, marks: readonly Mark[]): void {
  const [{ tree }, { direction }] = partsOf(state);
  for (const mark of marks) {
    const isBest = addMark(tree, mark, direction);
    const { number: node, parent, stage, score } = mark;
    note(state, { type: 'node', node, parent, stage, score, isBest });
    if (stage === 'seed') continue;
    const outcome = isBest ? 'committed' : score === null ? 'buggy' : 'rejected';
    state.outcomes[outcome] = (state.outcomes[outcome] ?? 0) + 1;
  }
  adoptBest(state);
}

/** Until the program that the run began with has its score, no other is known to be better. */
function awaitsSeed({ opening, settings, tree: progress }: RunState): boolean {
  const hasSeed = Object.values(opening?.head ?? {}).some(({ blob }) => blob !== settings.tree?.blank);
  return hasSeed && !progress?.tree.marks.some(({ stage }) => stage === 'seed');
}

/** Once nodes have been run again, only those runs count. If they all failed, the seed is what is left. */
function bestOf({ tree: progress, settings }: RunState): BestNode | undefined {
  if (progress === undefined || settings.tree === undefined) return undefined;
  const { direction } = settings.tree;
  const reruns = progress.reruns?.reruns ?? [];
  const isUnsettled = !progress.reruns?.isComplete && reruns.every(({ score }) => score === null);
  let best: BestNode | undefined;
  for (const { number: node, score: searchScore, code, stage } of ranked(progress.tree, direction)) {
    const rerun = reruns.find((each) => each.node === node);
    const score = rerun ? rerun.score : isUnsettled || stage === 'seed' ? searchScore : null;
    if (score !== null && searchScore !== null && isBetter(direction, score, best?.score))
      best = { node, score, searchScore, rerun: rerun !== undefined, code, files: rerun?.files };
  }
  return best;
}

/** The run's own best, even where another run has moved `dev` meanwhile. */
function headOfTree(state: RunState): Head {
  const code = bestOf(state)?.code;
  return mapValues(state.opening?.head ?? {}, (start, id) => {
    const blob = code ?? start.blob;
    const now = state.head[id];
    return now?.blob === blob ? now : { ...start, blob };
  });
}

function adoptBest(state: RunState): void {
  if (awaitsSeed(state)) return;
  const best = bestOf(state);
  const reason =
    best && `node ${best.node} scored ${best.score}${best.rerun ? ' when it was run again' : ''}`;
  adopt(state, best?.code, reason ?? 'no node held up');
}
