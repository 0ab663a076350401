import type { JSX } from 'preact';
import type { RunRow } from '../../../client/views/overview';
import { spending } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import { partOf } from '../../../methods/registry/dashboard';
import { GainInterval } from '../charts/gain';
import { link, numberIn, type Place } from '../navigation';
import { RunActions } from '../parts/actions';
import { Await, Empty, Pager } from '../parts/basics';
import { BudgetMeter, Standing, timeOf } from '../parts/standing';
import { useView } from '../use-view';
import { moment, score } from '../words';

function Gain({ run, reach }: { run: RunRow; reach: [number, number] }): JSX.Element {
  const { test, score: latest } = run;
  if (test)
    return (
      <>
        <strong class="number">{signed(test.gain)}</strong>
        <GainInterval test={test} reach={reach} />
      </>
    );
  const standIn = partOf(run).standIn?.(run) ?? (latest && `${latest.split} ${score(latest.value)}`);
  return <span class="quiet">{standIn ?? 'not tested'}</span>;
}

function RunTable({ runs }: { runs: RunRow[] }): JSX.Element {
  const ends = runs.flatMap(({ test }) => test?.interval ?? []);
  const reach: [number, number] = [Math.min(0, ...ends), Math.max(0, ...ends)];
  return (
    <table class="rows">
      <thead>
        <tr>
          {['Run', 'Status', 'Gain', 'Spend', 'Time'].map((title) => (
            <th key={title}>{title}</th>
          ))}
          <td />
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => {
          const { time, isLeft } = timeOf(run);
          return (
            <tr key={run.id}>
              <th scope="row">
                <a href={link(['runs', run.id])}>{run.id}</a>
                <span class="quiet">
                  {run.method} · {moment(run.createdAt)}
                </span>
              </th>
              <td>
                <Standing run={run} />
              </td>
              <td data-label="Gain">
                <Gain run={run} reach={reach} />
              </td>
              <td data-label="Spend">
                <span>{spending(run.usage, run.budget)}</span>
                <BudgetMeter run={run} />
              </td>
              <td data-label="Time">{isLeft ? `${time} left` : <span class="quiet">{time}</span>}</td>
              <td>
                <div class="buttons">
                  {run.approvals.length > 0 ? (
                    <a class="button primary" href={link(['runs', run.id])}>
                      Review
                    </a>
                  ) : (
                    <RunActions run={run} />
                  )}
                </div>
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

export function RunsPage({ query }: Pick<Place, 'query'>): JSX.Element {
  return (
    <div class="stack">
      <h1>Runs</h1>
      <Await view={useView('runs', { page: numberIn(query.page) })}>
        {(runs) =>
          runs.total === 0 ? (
            <Empty>
              There are no runs yet. <code>ratchet init && ratchet run</code> starts one, and it will appear
              here.
            </Empty>
          ) : (
            <>
              <RunTable runs={runs.rows} />
              <Pager of={runs} />
            </>
          )
        }
      </Await>
    </div>
  );
}
