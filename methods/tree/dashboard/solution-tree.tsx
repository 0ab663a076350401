import type { JSX } from 'preact';
import type { GraphNode } from '../../../server/dashboard/charts/graph';
import { Tree } from '../../../server/dashboard/charts/tree';
import type { TabProps } from '../../../server/dashboard/method-part';
import { numberIn, select } from '../../../server/dashboard/navigation';
import { Await, Badge, Card, Empty, Text } from '../../../server/dashboard/parts/basics';
import { Diff } from '../../../server/dashboard/parts/diff';
import { useView } from '../../../server/dashboard/use-view';
import { score } from '../../../server/dashboard/words';
import type { SolutionTree as Outline } from '../client/views';

/** Colour goes by rank, so that one wild score doesn't wash the others out. */
function graphOf({ nodes, best, direction }: Outline): GraphNode[] {
  const ranked = [...new Set(nodes.flatMap((node) => node.score ?? []))].sort((a, b) =>
    direction === 'maximize' ? a - b : b - a,
  );
  return nodes.map(({ number, parent, stage, score: value }) => ({
    id: String(number),
    parents: parent === null ? [] : [String(parent)],
    label: `${number === best ? '★ ' : ''}${number}`,
    figure: value === null ? 'buggy' : score(value),
    description: `Node ${number}, ${stage}: ${value === null ? 'buggy' : score(value)}${number === best ? ', the best' : ''}`,
    strength: value === null ? 0 : (ranked.indexOf(value) + 1) / ranked.length,
    kind: value === null ? 'failed' : number === best ? 'best' : undefined,
  }));
}

function NodeDetail({ run, node }: { run: string; node: number }): JSX.Element {
  return (
    <Await view={useView('node', { run, node })}>
      {({ number, parent, stage, score: value, plan, code, patch, output, exception, analysis }) => (
        <div class="columns">
          <Card
            title={
              <>
                Node {number}{' '}
                <Badge tone={value === null ? 'bad' : 'good'}>
                  {value === null ? 'buggy' : score(value)}
                </Badge>
              </>
            }
            aside={parent === null ? stage : `${stage}, from node ${parent}`}
          >
            {plan !== '' && <Text label="Plan" text={plan} />}
            {exception !== undefined && <Text label="Error" text={exception} />}
            <Text label="Output" text={output} />
            {analysis !== '' && <Text label="Analysis" text={analysis} />}
          </Card>
          <Card title="Code">
            {patch !== undefined && <Diff patch={patch} />}
            <details open>
              <summary>The whole program</summary>
              <Text text={code} />
            </details>
          </Card>
        </div>
      )}
    </Await>
  );
}

export function SolutionTree({ run, query }: TabProps): JSX.Element {
  return (
    <Await view={useView('tree', { run })}>
      {(tree) => {
        const chosen = numberIn(query.node) ?? tree.best ?? tree.nodes.at(-1)?.number;
        if (chosen === undefined) return <Empty>There is no node yet.</Empty>;
        return (
          <>
            <Card title="The solution tree" aside="greener is better; click, or use the arrow keys">
              <Tree
                label="Nodes"
                nodes={graphOf(tree)}
                nodeWidth={112}
                selected={String(chosen)}
                onSelect={(node) => select({ node })}
              />
            </Card>
            <NodeDetail run={run} node={chosen} />
          </>
        );
      }}
    </Await>
  );
}
