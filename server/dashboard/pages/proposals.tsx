import { sum } from 'es-toolkit/math';
import type { JSX } from 'preact';
import { whole } from '../../../core/figures';
import { describeEffect } from '../../../core/ledger/describe';
import { meaningOf } from '../../../methods/registry/dashboard';
import type { TabProps } from '../method-part';
import { linkHere, numberIn } from '../navigation';
import { Await, Badge, Choices, Empty, Pager } from '../parts/basics';
import { ProposalText } from '../parts/history';
import { useView } from '../use-view';
import { sentence } from '../words';

export function Proposals({ run, overview, query }: TabProps): JSX.Element {
  const counts = Object.entries(overview.run.outcomes).sort(([, a], [, b]) => b - a);
  const options = [[undefined, sum(counts.map(([, count]) => count))] as const, ...counts].map(
    ([outcome, count]) => ({
      title: outcome ?? 'all',
      count,
      href: linkHere({ outcome, page: undefined }),
      isCurrent: outcome === query.outcome,
    }),
  );
  return (
    <>
      <Choices label="Outcomes" options={options} />
      <Await view={useView('proposals', { run, outcome: query.outcome, page: numberIn(query.page) })}>
        {(proposals) => (
          <>
            {proposals.total === 0 ? (
              <Empty>No proposal has been settled.</Empty>
            ) : (
              <ol class="card list">
                {proposals.rows.map((proposal) => (
                  <li key={proposal.id} class="stack tight">
                    <p class="line">
                      <span>
                        <Badge tone={proposal.outcome === 'committed' ? 'good' : 'neutral'}>
                          {proposal.outcome}
                        </Badge>{' '}
                        {sentence(proposal.reason ?? meaningOf(proposal.outcome, overview.run))}
                      </span>
                      <span class="quiet number">
                        {proposal.effect && `${describeEffect(proposal.effect)}, `}at {whole(proposal.calls)}{' '}
                        calls
                      </span>
                    </p>
                    <ProposalText proposal={proposal} />
                  </li>
                ))}
              </ol>
            )}
            <Pager of={proposals} />
          </>
        )}
      </Await>
    </>
  );
}
