import type { JSX } from 'preact';
import { whole } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import { Bars } from '../../../server/dashboard/charts/bars';
import type { MethodPart, Tabs } from '../../../server/dashboard/method-part';
import { Card, Empty, Figure, Text } from '../../../server/dashboard/parts/basics';
import { SealedTest } from '../../../server/dashboard/parts/sealed-test';
import type { Policy } from '../policy';
import { Answer } from './decision';

const MOST_TAGS = 14;

export const decidePart: MethodPart = {
  tabs: ({ Overview, Versions }, { job }): Tabs =>
    job === 'decide' || job === 'evidence' ? { Answer } : { Overview, Versions },
  Figures: ({ run: { training } }) => (
    <Figure label="Experience" note="verified searches">
      {whole(training?.experience ?? 0)}
    </Figure>
  ),
  Chart: ({ overview }) => <Overlay policy={overview.overlay ?? { tags: {}, actors: {} }} />,
  Result: ({ run }) => (
    <SealedTest run={run}>
      <>
        {run.receipt !== undefined && <Text label="The receipt that a promotion takes" text={run.receipt} />}
      </>
    </SealedTest>
  ),
  words: { search: 'Practice', tasks: 'Scenarios' },
  standIn: ({ decision }) => decision && `reward ${signed(decision.reward)}`,
  standing({ status, phase, decision, evidence }) {
    if (status === 'running' && phase === 'searching') return ['running', 'busy'];
    if (status !== 'completed') return undefined;
    if (decision) return [decision.status, decision.status === 'committed' ? 'good' : 'neutral'];
    return evidence && (evidence.passed ? ['passed', 'good'] : ['did not pass', 'bad']);
  },
};

function Overlay({ policy: { tags, actors } }: { policy: Pick<Policy, 'tags' | 'actors'> }): JSX.Element {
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
