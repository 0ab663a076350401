import type { JSX } from 'preact';
import type { RunOverview, RunRow } from '../../../client/views/runs';
import { minus, NO_USAGE } from '../../../core/budget/usage';
import type { Policy } from '../../../core/decisions/policy';
import { dollars, whole } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import type { Outcome } from '../../../core/merge/card';
import { counted } from '../../../core/text';
import { Bars, type Bar } from '../charts/bars';
import { SealedResult } from '../charts/gain';
import { ScoreChart } from '../charts/score-chart';
import { link } from '../navigation';
import { Card, Empty, Figure, Text } from '../parts/basics';
import { BudgetMeter, timeOf } from '../parts/standing';
import { meaningOf, score } from '../words';
import type { TabProps } from './run';

const SEARCH_WORK = {
  descent: 'Training tasks and screens',
  tree: 'Running and reviewing programs',
  population: 'Debates',
  decide: 'Practice',
};
const MOST_TAGS = 14;

function Figures({ run }: { run: RunRow }): JSX.Element {
  const { usage, budget, tasks, nodes, population, training, outcomes } = run;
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
      {run.method === 'descent' && (
        <Figure label="Edits kept" note={`of ${counted(usage.proposals, 'proposal')}`}>
          {whole(outcomes.committed ?? 0)}
        </Figure>
      )}
      {nodes && (
        <Figure label="Nodes" note={`${whole(nodes.buggy)} buggy`}>
          {whole(nodes.all)}
        </Figure>
      )}
      {population && (
        <Figure label="Generation" note={counted(population.size, 'genome')}>
          {population.generation}
        </Figure>
      )}
      {training && (
        <Figure label="Experience" note="verified searches">
          {whole(training.experience)}
        </Figure>
      )}
      {tasks && !nodes && (
        <Figure label={run.job ? 'Scenarios' : 'Tasks'} note={`${whole(tasks.test)} of them sealed`}>
          {whole(tasks.train + tasks.validation + tasks.test)}
        </Figure>
      )}
    </div>
  );
}

function Result({
  run: { id, test, best, nodes, phase, promoted, method, receipt },
}: {
  run: RunRow;
}): JSX.Element {
  if (nodes)
    return (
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
    );
  return (
    <Card
      title="Sealed test"
      aside={test && method !== 'decide' && <a href={link(['runs', id, 'tasks'])}>Task by task →</a>}
    >
      {test ? (
        <SealedResult test={test} />
      ) : (
        <Empty>
          {phase === 'finished'
            ? 'None was run, so nothing is confirmed.'
            : 'The test rows stay sealed until the search has ended.'}
        </Empty>
      )}
      {test && (
        <p class="quiet">{promoted ? 'This version became stable.' : 'The run did not move stable.'}</p>
      )}
      {receipt !== undefined && <Text label="The receipt that a promotion takes" text={receipt} />}
    </Card>
  );
}

function budgetBars({ spending, run: { method, usage } }: RunOverview): Bar[] {
  const { search = NO_USAGE, trials = NO_USAGE, oracle = NO_USAGE, test = NO_USAGE } = spending;
  const proposals = { ...NO_USAGE, calls: search.proposals };
  const parts = {
    [SEARCH_WORK[method]]: minus(search, proposals),
    Proposals: proposals,
    Trials: trials,
    'The oracle': oracle,
    [method === 'tree' ? 'Running the best again' : 'The sealed test']: test,
  };
  return Object.entries(parts)
    .filter(([, { calls }]) => calls > 0)
    .map(([label, { calls }]) => ({
      label,
      value: calls,
      tone: 'busy',
      shown: `${whole(calls)} · ${Math.round((100 * calls) / usage.calls)}%`,
    }));
}

function outcomeBars({ id, outcomes, method }: RunRow): Bar[] {
  return (Object.entries(outcomes) as [Outcome, number][])
    .sort(([, a], [, b]) => b - a)
    .map(([outcome, count]) => ({
      label: outcome,
      note: meaningOf(outcome, method),
      value: count,
      shown: whole(count),
      tone: outcome === 'committed' ? 'good' : 'neutral',
      href: link(['runs', id, 'proposals'], { outcome }),
    }));
}

function Overlay({ policy: { tags, actors } }: { policy: Policy }): JSX.Element {
  const strongest = Object.entries(tags)
    .sort(([, a], [, b]) => Math.abs(b.prior) - Math.abs(a.prior))
    .slice(0, MOST_TAGS)
    .sort(([, a], [, b]) => b.prior - a.prior);
  const benched = Object.keys(actors).filter((actor) => actors[actor]?.benched);
  return (
    <Card title="Where the policy looks first" aside="each tag's weight in the prior">
      {strongest.length === 0 && <Empty>It has no weights yet.</Empty>}
      <Bars
        bars={strongest.map(([label, { prior }]) => ({
          label,
          value: prior,
          shown: signed(prior, 2),
          tone: prior < 0 ? 'bad' : 'good',
        }))}
      />
      {benched.length > 0 && <p>Benched: {benched.join(', ')}</p>}
    </Card>
  );
}

export function Overview({ overview }: TabProps): JSX.Element {
  const { run, curve, goal, overlay, report } = overview;
  const [spent, outcomes] = [budgetBars(overview), outcomeBars(run)];
  const budget = (
    <Card
      title="Where the budget went"
      aside={
        run.usage.cacheHits > 0 ? `calls; ${whole(run.usage.cacheHits)} more came from the cache` : 'calls'
      }
    >
      {spent.length > 0 ? (
        <Bars bars={spent} most={run.usage.calls} />
      ) : (
        <Empty>Nothing has been paid for.</Empty>
      )}
    </Card>
  );
  return (
    <>
      {run.warnings.map((warning) => (
        <p key={warning} class="notice warn">
          {warning}
        </p>
      ))}
      <Figures run={run} />
      <div class="columns wide-first">
        {overlay ? (
          <Overlay policy={overlay} />
        ) : (
          <Card title="Score against calls" aside="the search chose by this score, so it runs high">
            {curve.line.points.length > 0 ? (
              <ScoreChart
                curve={curve}
                calls={run.usage.calls}
                test={run.method === 'descent' ? run.test : null}
              />
            ) : (
              <Empty>There is no score yet.</Empty>
            )}
          </Card>
        )}
        <Result run={run} />
      </div>
      <div class="columns">
        {budget}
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
