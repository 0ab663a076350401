import { sum } from 'es-toolkit/math';
import type { JSX } from 'preact';
import type { RunOverview, RunRow } from '../../../client/views/overview';
import { minus, NO_USAGE } from '../../../core/budget/usage';
import { dollars, whole } from '../../../core/figures';
import type { Outcome } from '../../../core/merge/card';
import { counted } from '../../../core/text';
import { meaningOf, partOf } from '../../../methods/registry/dashboard';
import { Bars, type Bar } from '../charts/bars';
import { costAxis } from '../charts/cost-axis';
import { ScoreChart } from '../charts/score-chart';
import type { TabProps } from '../method-part';
import { link } from '../navigation';
import { Card, Empty, Figure, Text } from '../parts/basics';
import { WhatChanged } from '../parts/changes';
import { SealedTest } from '../parts/sealed-test';
import { BudgetMeter, timeOf } from '../parts/standing';
import { CommonFailures } from './failures';
import { Tasks } from './tasks';

const TASKS_IN_OVERVIEW = 5;

function EditsKept({ run: { usage, outcomes } }: { run: RunRow }): JSX.Element {
  return (
    <Figure label="Edits kept" note={`of ${counted(usage.proposals, 'proposal')}`}>
      {whole(outcomes.committed ?? 0)}
    </Figure>
  );
}

function Figures({ run }: { run: RunRow }): JSX.Element {
  const { usage, budget, tasks } = run;
  const { Figures: OwnFigures = EditsKept, words } = partOf(run);
  const allTasks = sum(Object.values(tasks ?? {}));
  const { time, isLeft } = timeOf(run);
  const limit = (value: number | undefined, show = whole): string | undefined =>
    value === undefined ? undefined : `of ${show(value)}`;
  return (
    <div class="card figures">
      <Figure
        label="Calls"
        note={
          <>
            {limit(budget.calls)}
            <BudgetMeter run={run} />
          </>
        }
      >
        {whole(usage.calls)}
      </Figure>
      {(usage.usd > 0 || budget.usd !== undefined) && (
        <Figure label="Cost" note={limit(budget.usd, dollars)}>
          {dollars(usage.usd)}
        </Figure>
      )}
      {(usage.tokens > 0 || budget.tokens !== undefined) && (
        <Figure label="Tokens" note={limit(budget.tokens)}>
          {whole(usage.tokens)}
        </Figure>
      )}
      <Figure label={isLeft ? 'Time left' : 'Time'} note={`${run.concurrency} calls at a time`}>
        {time}
      </Figure>
      <OwnFigures run={run} />
      {tasks && allTasks > 0 && (
        <Figure label={words?.tasks ?? 'Tasks'} note={`${whole(tasks.test)} of them sealed`}>
          {whole(allTasks)}
        </Figure>
      )}
    </div>
  );
}

function budgetBars({ spending, run }: RunOverview): Bar[] {
  const { words } = partOf(run);
  const { search = NO_USAGE, trials = NO_USAGE, oracle = NO_USAGE, test = NO_USAGE } = spending;
  const proposals = { ...NO_USAGE, calls: search.proposals };
  const parts = {
    [words?.search ?? 'Rollouts of the search']: minus(search, proposals),
    Proposals: proposals,
    Trials: trials,
    'The oracle': oracle,
    [words?.test ?? 'The sealed test']: test,
  };
  return Object.entries(parts)
    .filter(([, { calls }]) => calls > 0)
    .map(([label, { calls }]) => ({
      label,
      value: calls,
      tone: 'busy',
      shown: `${whole(calls)} · ${Math.round((100 * calls) / run.usage.calls)}%`,
    }));
}

function outcomeBars(run: RunRow): Bar[] {
  const { id, outcomes } = run;
  return (Object.entries(outcomes) as [Outcome, number][])
    .sort(([, a], [, b]) => b - a)
    .map(([outcome, count]) => ({
      label: outcome,
      note: meaningOf(outcome, run),
      value: count,
      shown: whole(count),
      tone: outcome === 'committed' ? 'good' : 'neutral',
      href: link(['runs', id, 'proposals'], { outcome }),
    }));
}

function ScoreCard({ overview: { run, curve, costs } }: { overview: RunOverview }): JSX.Element {
  return (
    <Card title="Score against cost" aside="the search chose by this score, so it runs high">
      {curve.line.points.length > 0 ? (
        <ScoreChart
          curve={curve}
          axis={costAxis(run.usage, costs)}
          test={partOf(run).hasOwnScale ? null : run.test}
        />
      ) : (
        <Empty>There is no score yet.</Empty>
      )}
    </Card>
  );
}

export function Overview(props: TabProps): JSX.Element {
  const { overview } = props;
  const { run, goal, report } = overview;
  const { Chart = ScoreCard, Result = SealedTest } = partOf(run);
  const { calls, cacheHits } = run.usage;
  const [spent, outcomes] = [budgetBars(overview), outcomeBars(run)];
  return (
    <>
      {run.warnings.map((warning) => (
        <p key={warning} class="notice warn">
          {warning}
        </p>
      ))}
      {/* A method with views of its own tells its story there. */}
      {!('tabs' in partOf(run)) ? (
        <>
          <div class="columns wide-first">
            <WhatChanged run={run.id} />
            <Result run={run} />
          </div>
          <div class="columns wide-first">
            <Chart overview={overview} />
            <CommonFailures run={run.id} />
          </div>
          <h2>Tasks before and after</h2>
          <Tasks {...props} size={TASKS_IN_OVERVIEW} />
          <Figures run={run} />
        </>
      ) : (
        <>
          <Figures run={run} />
          <div class="columns wide-first">
            <Chart overview={overview} />
            <Result run={run} />
          </div>
        </>
      )}
      <div class="columns">
        <Card
          title="Where the budget went"
          aside={cacheHits > 0 ? `calls; ${whole(cacheHits)} more came from the cache` : 'calls'}
        >
          {spent.length > 0 ? <Bars bars={spent} most={calls} /> : <Empty>Nothing has been paid for.</Empty>}
        </Card>
        {outcomes.length > 0 && (
          <Card title="What became of the proposals">
            <Bars bars={outcomes} />
          </Card>
        )}
      </div>
      {(goal ?? report) !== undefined && (
        <Card title={report === undefined ? 'The goal' : 'The goal, and the report'}>
          {goal !== undefined && <Text text={goal} />}
          {report !== undefined && <Text text={report} />}
        </Card>
      )}
    </>
  );
}
