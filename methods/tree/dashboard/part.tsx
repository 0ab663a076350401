import { whole } from '../../../core/figures';
import type { MethodPart } from '../../../server/dashboard/method-part';
import { link } from '../../../server/dashboard/navigation';
import { Card, Empty, Figure } from '../../../server/dashboard/parts/basics';
import { score } from '../../../server/dashboard/words';
import { SolutionTree } from './solution-tree';

export const treePart: MethodPart = {
  tabs: ({ Overview, Versions, Proposals }) => ({ Overview, Tree: SolutionTree, Versions, Proposals }),
  Figures: ({ run: { tree } }) => (
    <Figure label="Nodes" note={`${whole(tree?.buggy ?? 0)} buggy`}>
      {whole(tree?.nodes ?? 0)}
    </Figure>
  ),
  Result: ({ run: { id, best } }) => (
    <Card
      title="Best node"
      aside={best && <a href={link(['runs', id, 'tree'], { node: best.node })}>Node {best.node} →</a>}
    >
      {best ? (
        <>
          <p class="headline">
            <strong class="good">{score(best.score)}</strong>
          </p>
          <p>
            {best.rerun
              ? `This is its score when it was run again. In the search it had ${score(best.searchScore)}.`
              : "This is the search's own score. The node has not been run again."}
          </p>
          <p class="quiet">A tree has no sealed test.</p>
        </>
      ) : (
        <Empty>No node has a score.</Empty>
      )}
    </Card>
  ),
  words: {
    search: 'Running and reviewing programs',
    test: 'Running the best again',
    outcomes: { committed: 'became the best node', rejected: 'did not beat the best node' },
  },
  standIn: ({ best }) => (best ? `best ${score(best.score)}` : undefined),
};
