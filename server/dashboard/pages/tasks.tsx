import { capitalize } from 'es-toolkit/string';
import type { JSX } from 'preact';
import type { Pair, TrialRow } from '../../../client/views/pairs';
import { whole } from '../../../core/figures';
import { describeTally } from '../../../core/ledger/describe';
import type { TabProps } from '../method-part';
import { link, linkHere, numberIn } from '../navigation';
import { Await, Badge, Choices, Empty, Pager, Text } from '../parts/basics';
import { useView } from '../use-view';
import { score } from '../words';
import { Rollout } from './rollout';

const CHANGES = ['fixed', 'broken', 'same'] as const;
const DECISIONS: Partial<Record<string, string>> = { accept: 'won', reject: 'lost', unsure: 'unsure' };

function titleOf({ purpose, decision = '', calls = 0, tally }: TrialRow): string {
  if (tally === undefined) return 'The sealed test: stable against dev';
  return `${purpose === 'oracle' ? 'Oracle' : 'Trial'} at ${whole(calls)} calls, ${DECISIONS[decision] ?? ''}: ${describeTally(tally)}`;
}

interface PairProps {
  pair: Pair;
  trial: string;
}

function SideView({ pair, name, trial }: PairProps & { name: 'before' | 'after' }): JSX.Element | null {
  const [side, other] = name === 'before' ? [pair.before, pair.after] : [pair.after, pair.before];
  if (!side) return null;
  const lead = side.score - (other?.score ?? side.score);
  return (
    <div class="stack tight">
      <p class="line">
        <span>
          <strong>{capitalize(name)}</strong>{' '}
          <Badge tone={lead > 0 ? 'good' : lead < 0 ? 'bad' : 'neutral'}>{score(side.score)}</Badge>{' '}
          {side.wasResumed && <Badge tone="busy">resumed</Badge>}
        </span>
        <a href={linkHere({ trial, position: pair.position, side: name })}>Turn by turn →</a>
      </p>
      <Text text={side.output} />
      {side.feedback !== '' && <p class="quiet feedback">{side.feedback}</p>}
    </div>
  );
}

function PairView({ pair, trial }: PairProps): JSX.Element {
  const { task } = pair;
  return (
    <li class="pair">
      <div class="stack tight">
        <p class="line">
          <strong class="clip">Task {task.id}</strong>
        </p>
        <Text text={task.input} />
        {task.expected !== '' && <p class="quiet feedback">Expected: {task.expected}</p>}
      </div>
      <SideView name="before" pair={pair} trial={trial} />
      <SideView name="after" pair={pair} trial={trial} />
    </li>
  );
}

function Pairs({ run, trial, query }: Pick<TabProps, 'run' | 'query'> & { trial: string }): JSX.Element {
  const change = CHANGES.find((each) => each === query.change);
  return (
    <Await view={useView('pairs', { run, trial, change, page: numberIn(query.page) })}>
      {(pairs) => (
        <>
          <Choices
            label="Kinds of change"
            options={CHANGES.map((title) => ({
              title,
              count: pairs.counts[title],
              href: linkHere({ change: title, page: undefined }),
              isCurrent: title === pairs.change,
            }))}
          />
          {pairs.split === 'test' && (
            <p class="quiet">
              These are test rows. An edit that you make after reading them can't be fairly tested on them.
            </p>
          )}
          {pairs.total === 0 ? (
            <Empty>No task is {pairs.change === 'same' ? 'the same' : pairs.change}.</Empty>
          ) : (
            <ol class="card list">
              {pairs.rows.map((pair) => (
                <PairView key={pair.position} pair={pair} trial={trial} />
              ))}
            </ol>
          )}
          <Pager of={pairs} keeping={{ change: pairs.change }} />
        </>
      )}
    </Await>
  );
}

export function Tasks({ run, query }: TabProps): JSX.Element {
  const position = numberIn(query.position);
  const view = useView('trials', { run });
  const side = query.side === 'before' ? 'before' : 'after';
  if (position !== undefined && query.trial !== undefined)
    return <Rollout run={run} trial={query.trial} position={position} side={side} />;
  return (
    <Await view={view}>
      {(trials) => {
        const trial = query.trial ?? trials[0]?.name;
        if (trial === undefined) return <Empty>There has been no trial.</Empty>;
        return (
          <>
            <label class="inline">
              Comparison
              <select
                value={trial}
                onChange={(event) =>
                  location.assign(link(['runs', run, 'tasks'], { trial: event.currentTarget.value }))
                }
              >
                {trials.map((each) => (
                  <option key={each.name} value={each.name}>
                    {titleOf(each)}
                  </option>
                ))}
              </select>
            </label>
            <Pairs run={run} trial={trial} query={query} />
          </>
        );
      }}
    </Await>
  );
}
