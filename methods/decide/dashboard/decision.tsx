import type { JSX } from 'preact';
import { whole } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import { counted } from '../../../core/text';
import { Bars } from '../../../server/dashboard/charts/bars';
import { ancestryOf, type GraphNode } from '../../../server/dashboard/charts/graph';
import { Tree } from '../../../server/dashboard/charts/tree';
import type { TabProps } from '../../../server/dashboard/method-part';
import { numberIn, select } from '../../../server/dashboard/navigation';
import { Await, Badge, Card, Empty, Figure, Text } from '../../../server/dashboard/parts/basics';
import { useView } from '../../../server/dashboard/use-view';
import type { Decision, DecisionNode, Evidence } from '../decision';

/** The place of the returned path's last move; the root's if it abstained. */
function endOfPath({ tree, path }: Decision): number {
  return path.reduce(
    (parent, move) => tree.findIndex((node) => node.parent === parent && node.move === move),
    0,
  );
}

/** The whole tree would be thousands of rows, so only the returned path and the selected one are opened. */
function graphOf(decision: Decision, selected: number): GraphNode[] {
  const { tree } = decision;
  const nodes = tree.map(({ parent, move, visits, value, reward, failedGates = [] }, place): GraphNode => ({
    id: String(place),
    parents: parent === null || parent === 0 ? [] : [String(parent)],
    label: move ?? '',
    figure: failedGates.length > 0 ? '✕' : reward === undefined ? `${visits}×` : signed(reward, 2),
    description: `${move ?? ''}: ${counted(visits, 'visit')}, value ${signed(value)}${failedGates.length > 0 ? `, fails ${failedGates.join(', ')}` : ''}`,
    strength: (value + 1) / 2,
    kind: failedGates.length > 0 ? 'failed' : undefined,
  }));
  const returned = ancestryOf(nodes, String(endOfPath(decision)));
  const open = new Set([...returned, ...ancestryOf(nodes, String(selected))]);
  return nodes
    .slice(1)
    .filter(({ parents }) => parents.every((parent) => open.has(parent)))
    .map((node) => (returned.has(node.id) ? { ...node, label: `★ ${node.label}`, kind: 'best' } : node));
}

function MoveDetail({ decision, node }: { decision: Decision; node: DecisionNode }): JSX.Element | null {
  const move = decision.moves.find(({ id }) => id === node.move);
  if (move === undefined) return null;
  const { id, kind, actor, text, measured, trusted, violations } = move;
  return (
    <Card title={`${kind} ${id}`} aside={`by ${actor}`}>
      <Text text={text} />
      <div class="figures">
        <Figure label="Visits">{whole(node.visits)}</Figure>
        <Figure label="Prior">{node.prior.toFixed(2)}</Figure>
        <Figure label={node.reward === undefined ? 'Value' : 'Reward'}>
          {signed(node.reward ?? node.value)}
        </Figure>
      </div>
      {measured ? (
        <Bars
          most={1}
          bars={Object.entries(measured).map(([label, value]) => ({
            label,
            value,
            shown: value.toFixed(2),
            tone: 'busy',
          }))}
        />
      ) : (
        <p>It has not been measured.</p>
      )}
      {trusted.length > 0 && <Text label="Trusted evidence" text={trusted.join('\n')} />}
      {violations.length > 0 && <Text label="Violations" text={violations.join('\n')} />}
      {node.failedGates?.length ? (
        <p class="notice bad">This path fails: {node.failedGates.join(', ')}.</p>
      ) : null}
    </Card>
  );
}

function DecisionView({ decision, place }: { decision: Decision; place?: number }): JSX.Element {
  const selected = place ?? (endOfPath(decision) || 1);
  const { scenario, goal, path, moves, gates, reward, simulations, warnings, tree } = decision;
  const node = tree[selected];
  return (
    <>
      {warnings.map((warning) => (
        <p key={warning} class="notice warn">
          {warning}
        </p>
      ))}
      <Card title="The search tree" aside={`${counted(simulations, 'simulation')}; choose a move to open it`}>
        <Tree
          label="Moves"
          headings={['propose', 'question', 'answer', 'commit']}
          nodes={graphOf(decision, selected)}
          nodeWidth={200}
          selected={String(selected)}
          onSelect={(id) => select({ node: id })}
        />
      </Card>
      <div class="columns">
        <Card title={scenario} aside={`reward ${signed(reward, 5)}`}>
          {goal !== undefined && <p>{goal}</p>}
          {path.length === 0 && (
            <Empty>No path that the search reached passes every gate, so it abstained.</Empty>
          )}
          <ol class="timeline">
            {path
              .flatMap((id) => moves.filter((move) => move.id === id))
              .map(({ id, kind, actor, text }) => (
                <li key={id}>
                  <span class="label">
                    {kind}, by {actor}
                  </span>
                  <p>{text}</p>
                </li>
              ))}
          </ol>
          <ul class="stack tight" aria-label="Gates">
            {gates.map(({ name, passed, detail }) => (
              <li key={name} class="line">
                <span>
                  <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'pass' : 'fail'}</Badge> {name}
                </span>
                <span class="quiet">{detail}</span>
              </li>
            ))}
          </ul>
        </Card>
        {node && <MoveDetail decision={decision} node={node} />}
      </div>
    </>
  );
}

function EvidenceView({ command, arguments: given, output, problem, receipt }: Evidence): JSX.Element {
  return (
    <Card title={[command, ...given].join(' ')}>
      {problem !== undefined && <Text label="Why it did not pass" text={problem} />}
      <Text label="Output" text={output} />
      <Text label="Receipt" text={`receipt://${receipt}`} />
    </Card>
  );
}

export function Answer({ run, query }: TabProps): JSX.Element {
  return (
    <Await view={useView('answer', { run })}>
      {(answer) => {
        if (answer === null) return <Empty>There is no answer.</Empty>;
        return 'command' in answer ? (
          <EvidenceView {...answer} />
        ) : (
          <DecisionView decision={answer} place={numberIn(query.node)} />
        );
      }}
    </Await>
  );
}
