import type { JSX } from 'preact';
import type { RunOverview, RunRow } from '../../../client/views/overview';
import { partOf } from '../../../methods/registry/dashboard';
import { useHasRole } from '../caller';
import { report, request } from '../connection';
import type { TabProps } from '../method-part';
import { link, type Place } from '../navigation';
import { Action, Approval, RunActions } from '../parts/actions';
import { Await, Choices, Problem } from '../parts/basics';
import { History } from '../parts/history';
import { Standing } from '../parts/standing';
import { IsLive, useView } from '../use-view';
import { moment, sentence } from '../words';
import { Failures } from './failures';
import { Overview } from './overview';
import { Proposals } from './proposals';
import { Rollout } from './rollout';
import { Tasks } from './tasks';
import { Trials } from './trials';

function Versions({ run, query }: TabProps): JSX.Element {
  return <History of={{ run }} query={query} />;
}

const USUAL_TABS = { Overview, Tasks, Failures, Versions, Proposals, Trials };

function hasEnded({ run }: RunOverview): boolean {
  return run.phase === 'finished';
}

async function saveReport(run: string): Promise<void> {
  const { html } = await request<{ html: string }>(`v1/runs/${run}/report`);
  const href = URL.createObjectURL(new Blob([html], { type: 'text/html' }));
  Object.assign(document.createElement('a'), { href, download: `${run}.html` }).click();
  URL.revokeObjectURL(href);
}

function Heading({ run }: { run: RunRow }): JSX.Element {
  const readsLibraries = useHasRole('operator', 'promoter', 'auditor');
  return (
    <div class="heading">
      <div>
        <h1>
          {run.id}{' '}
          <span role="status">
            <Standing run={run} />
          </span>
        </h1>
        <p class="quiet">
          {run.method} · library{' '}
          {readsLibraries ? <a href={link(['libraries', run.library])}>{run.library}</a> : run.library} ·{' '}
          {moment(run.createdAt)}
        </p>
      </div>
      <div class="buttons">
        <RunActions run={run} />
        {!report && <Action title="Save report" subject={`of ${run.id}`} act={() => saveReport(run.id)} />}
      </div>
    </div>
  );
}

export function RunPage({ id, place }: { id: string; place: Place }): JSX.Element {
  return (
    <Await view={useView('overview', { run: id }, hasEnded)}>
      {(overview) => {
        const { run, pending } = overview;
        const tabs = Object.entries(partOf(run).tabs?.(USUAL_TABS, run) ?? USUAL_TABS);
        const [current, Tab] = tabs.find(([title]) => title.toLowerCase() === place.path[2]) ??
          tabs[0] ?? ['', Overview];
        const Shown = place.query.side === undefined ? Tab : Rollout;
        const options = tabs.map(([title]) => ({
          title,
          href: link(['runs', id, title.toLowerCase()]),
          isCurrent: title === current,
        }));
        return (
          <IsLive.Provider value={!hasEnded(overview)}>
            <Heading run={run} />
            {run.error !== undefined && <Problem>{run.error}</Problem>}
            {run.status === 'paused' && pending.length === 0 && (
              <p class="notice warn">{sentence(run.pauseReason ?? 'paused')} Nothing is being paid for.</p>
            )}
            {run.isStranded && (
              <p class="notice warn">
                No process is working on this run. Nothing is lost: resuming goes on from its journal.
              </p>
            )}
            {pending.map((change) => (
              <Approval key={change.id} library={run.library} change={change} />
            ))}
            {tabs.length > 1 && <Choices label="Views of the run" kind="tabs" options={options} />}
            <Shown key={current} overview={overview} run={id} query={place.query} />
          </IsLive.Provider>
        );
      }}
    </Await>
  );
}
