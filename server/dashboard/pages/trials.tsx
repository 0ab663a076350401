import type { JSX } from 'preact';
import type { TrialRow } from '../../../client/views/pairs';
import { whole } from '../../../core/figures';
import { describeTally } from '../../../core/ledger/describe';
import type { TabProps } from '../method-part';
import { link, linkHere, numberIn } from '../navigation';
import { Await, Choices, Empty, Pager } from '../parts/basics';
import { PairView } from '../parts/pair';
import { useView } from '../use-view';

const CHANGES = ['fixed', 'broken', 'same'] as const;
const DECISIONS: Partial<Record<string, string>> = { accept: 'won', reject: 'lost', unsure: 'unsure' };

function titleOf({ purpose, decision, calls, tally }: TrialRow): string {
  return `${purpose === 'oracle' ? 'Oracle' : 'Trial'} at ${whole(calls)} calls, ${DECISIONS[decision] ?? ''}: ${describeTally(tally)}`;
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
          {pairs.total === 0 ? (
            <Empty>No task is {pairs.change === 'same' ? 'the same' : pairs.change}.</Empty>
          ) : (
            <ol class="card list">
              {pairs.rows.map((pair, index) => (
                <PairView key={index} pair={pair} />
              ))}
            </ol>
          )}
          <Pager of={pairs} keeping={{ change: pairs.change }} />
        </>
      )}
    </Await>
  );
}

export function Trials({ run, query }: TabProps): JSX.Element {
  const view = useView('trials', { run });
  return (
    <Await view={view}>
      {(trials) => {
        const trial = query.trial ?? trials[0]?.name;
        if (trial === undefined)
          return (
            <Empty>
              There has been no trial. Only an L1 change, or a winner whose head has moved, needs one.
            </Empty>
          );
        return (
          <>
            <label class="inline">
              Comparison
              <select
                value={trial}
                onChange={(event) =>
                  location.assign(link(['runs', run, 'trials'], { trial: event.currentTarget.value }))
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
