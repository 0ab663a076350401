import { pick } from 'es-toolkit/object';
import { required } from '../../core/errors';
import { whole } from '../../core/figures';
import type { Summary } from '../../core/method/method';
import type { Point } from '../../core/run/curve';
import { counted } from '../../core/text';
import { describeNode, showScore, treeLines } from './drawing';
import { namesAt } from './features';
import { outlineOf, type Direction, type NodeOutline } from './node';
import type { BestNode } from './records';

declare module '../../core/run/result' {
  interface RunResult {
    /** Null while no node has a score. With `rerun`, `score` is from the node's second run. */
    best?: Omit<BestNode, 'code' | 'files'> | null;
    /** `outline` has the seed, the best and the latest nodes. `elites` hold the cells of an archive. */
    tree?: {
      direction: Direction;
      nodes: number;
      buggy: number;
      outline: NodeOutline[];
      elites?: number[];
      report?: string;
    };
  }
}

export const treeSummary: Summary = {
  async result(blobs, _, stored) {
    const { best, report, marks, direction, nodes, buggy, archive } = required(stored.tree, 'tree');
    return {
      best: best ? pick(best, ['node', 'score', 'searchScore', 'rerun']) : null,
      tree: {
        direction,
        nodes,
        buggy,
        outline: marks.map(outlineOf),
        elites: archive?.elites,
        report: report && (await blobs.text(report)),
      },
    };
  },

  warnings: ({ settings }, { status, phase, tree }, { fewProposals }) => [
    settings.tree?.nodes === undefined && fewProposals,
    status === 'completed' &&
      tree?.best?.rerun === false &&
      "The best node was not run again, so its score is the search's own.",
    phase === 'finished' &&
      tree?.best &&
      tree.awaitsSeed &&
      'The run ended before its first program had a score, so the best node may be worse, and dev was not moved.',
    // It is no error, since a later stage of a cascade may yet report it.
    ...namesAt(settings.tree?.archive, tree?.archive?.unreported ?? []).map(
      (metric) =>
        `tree.archive.features: the evaluator has never reported "${metric}" as a finite number in its metrics, so the grid is empty and each island keeps one node. Check the name, and that a node reaches the stage that measures it.`,
    ),
  ],

  headline: ({ status, verdict }) =>
    verdict === 'unconfirmed'
      ? `${status}, ${verdict}: the program has changed; a tree has no sealed test`
      : undefined,

  rows: ({ id, best, tree }, changed) => [
    changed,
    best
      ? [
          'Best',
          `node ${best.node}: ${showScore(best.score)}${best.rerun ? ` when run again (${showScore(best.searchScore)} in the search)` : ', not run again'}`,
        ]
      : undefined,
    tree && [
      'Nodes',
      `${whole(tree.nodes)}, of which ${whole(tree.buggy)} buggy; "ratchet tree ${id}" shows them`,
    ],
    tree?.elites && ['Archive', counted(tree.elites.length, 'elite')],
  ],

  drawing({ tree, best }, mostLines) {
    const nodes = tree?.outline ?? [];
    const fitting = nodes.filter(
      ({ number }, index) => number === best?.node || index > nodes.length - mostLines,
    );
    return treeLines(fitting, best?.node);
  },

  counters: ({ tree, best }) => [
    best ? `best ${showScore(best.score)}` : undefined,
    tree && `${counted(tree.nodes, 'node')}, ${tree.buggy} buggy`,
  ],

  whyStopped: ({ stopReason }, usual) =>
    stopReason === 'budget' ? `${usual}, or tree.nodes was reached` : usual,

  describeEvent(event, isLive) {
    if (event.type === 'rerun')
      return `node ${event.node}, run again: ${event.score === null ? 'it failed' : showScore(event.score)}`;
    return event.type === 'node' && !isLive
      ? `node ${describeNode({ ...event, number: event.node })}${event.parent === null ? '' : ` (from ${event.parent})`}${event.isBest ? '  ★ best' : ''}`
      : undefined;
  },

  curve(records) {
    const [line, dots]: [Point[], Point[]] = [[], []];
    for (const event of records.flatMap(({ events }) => events)) {
      if (event.type !== 'node' || event.score === null) continue;
      const points = event.isBest ? line : dots;
      points.push({ calls: event.calls, value: event.score, note: `node ${event.node}` });
    }
    // A best node whose own record was skipped shows in the next one that was read.
    for (const { status } of records) {
      const best = status.tree?.best;
      if (best && !best.rerun && !line.some(({ note }) => note === `node ${best.node}`))
        line.push({ calls: status.usage.calls, value: best.searchScore, note: `node ${best.node}` });
    }
    return {
      line: { name: 'Best so far', points: line.sort((a, b) => a.calls - b.calls) },
      dots: { name: 'Other nodes', points: dots },
    };
  },
};
