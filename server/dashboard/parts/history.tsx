// A ledger's records beside the one that is chosen: its diff, and the evidence that admitted it.
import type { JSX } from 'preact';
import type { Proposal } from '../../../client/views/proposals';
import type { Page } from '../../../client/views/sources';
import type { RecordRow, Version } from '../../../client/views/versions';
import { whole } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import { counted } from '../../../core/text';
import { SealedResult } from '../charts/gain';
import { link, linkHere, numberIn, type Place } from '../navigation';
import { useView } from '../use-view';
import { moment, score, sentence } from '../words';
import { Await, Badge, Card, Empty, Figure, Pager, Text } from './basics';
import { Diff } from './diff';

function Moves({ row: { kind, dev, stable } }: { row: RecordRow }): JSX.Element {
  const together = Object.keys(dev).length;
  return (
    <span class="badges">
      {Object.entries(dev).map(([id, version]) => (
        <Badge key={id}>
          {id} v{version}
        </Badge>
      ))}
      {Object.entries(stable).map(([id, version]) => (
        <Badge key={`stable ${id}`} tone="good">
          stable: {id} v{version}
        </Badge>
      ))}
      {kind === 'commit' && together > 1 && <Badge tone="busy">{together} artifacts at once</Badge>}
    </span>
  );
}

type Subject = { run: string } | { library: string };

function Picker({ records, chosen }: { records: Page<RecordRow>; chosen?: number }): JSX.Element {
  return (
    <div class="stack">
      <ol class="picker" aria-label="Records, latest first">
        {records.rows.map((row) => (
          <li key={row.number}>
            <a href={linkHere({ record: row.number })} aria-current={row.number === chosen && 'true'}>
              <span class="line">
                <strong>
                  #{row.number} {row.kind}
                </strong>
                {row.tally && (
                  <span class="number quiet">
                    {signed((row.tally.after - row.tally.before) / row.tally.pairs)}
                  </span>
                )}
              </span>
              {Object.keys({ ...row.dev, ...row.stable }).length > 0 ? (
                <Moves row={row} />
              ) : (
                <span class="quiet clip">{row.summary}</span>
              )}
            </a>
          </li>
        ))}
      </ol>
      <Pager of={records} />
    </div>
  );
}

function Chosen({ of, record }: { of: Subject; record: number }): JSX.Element {
  const view = useView('run' in of ? 'version' : 'record', { ...of, record }, () => true);
  return <Await view={view}>{(version) => <VersionDetail version={version} />}</Await>;
}

export function History({ of, query }: { of: Subject; query: Place['query'] }): JSX.Element {
  return (
    <Await view={useView('run' in of ? 'versions' : 'records', { ...of, page: numberIn(query.page) })}>
      {(records) => {
        const latestMove = records.rows.find(
          ({ kind, dev }) => kind !== 'open' && Object.keys(dev).length > 0,
        );
        const chosen = numberIn(query.record) ?? (latestMove ?? records.rows[0])?.number;
        if (chosen === undefined && 'run' in of) return <Empty>This run has made no new version.</Empty>;
        return (
          <div class="split">
            <Picker records={records} chosen={chosen} />
            {chosen !== undefined && <Chosen of={of} record={chosen} />}
          </div>
        );
      }}
    </Await>
  );
}

export function ProposalText({ proposal: { texts, tasks } }: { proposal: Proposal }): JSX.Element {
  return (
    <>
      {Object.entries(texts).map(([artifact, text]) => (
        <Text
          key={artifact}
          label={`For ${artifact}${tasks[0] === undefined ? '' : `, after task ${tasks[0]}`}`}
          text={text}
        />
      ))}
    </>
  );
}

function VersionDetail({ version }: { version: Version }): JSX.Element {
  const { number, kind, at, summary, run, diffs, tally, chance, test, proposals, rulings, trial } = version;
  return (
    <>
      {tally && kind === 'commit' && (
        <Card
          title="The evidence that admitted it"
          aside={
            run !== undefined && (
              <a href={link(['runs', run, trial ? 'trials' : ''], { trial })}>
                {trial ? 'Task by task' : run} →
              </a>
            )
          }
        >
          <div class="figures">
            <Figure label={tally.estimated ? 'Estimated score' : 'Validation'}>
              {score(tally.before / tally.pairs)} → {score(tally.after / tally.pairs)}
            </Figure>
            <Figure label={tally.estimated ? 'Tasks' : 'Pairs'}>{whole(tally.pairs)}</Figure>
            {!tally.estimated && (
              <Figure label="Gained, lost">
                {Number(tally.gained.toFixed(1))}, {Number(tally.lost.toFixed(1))}
              </Figure>
            )}
            <Figure label="Chance of a gain">
              {(chance ?? 0) > 0.999 ? '> 99.9' : (100 * (chance ?? 0)).toFixed(1)}%
            </Figure>
          </div>
          {rulings.map((ruling) => (
            <p key={ruling.number}>
              <Badge>#{ruling.number}</Badge> {sentence(ruling.summary)}
            </p>
          ))}
          {proposals.length > 0 && (
            <details open={proposals.length <= 4}>
              <summary>{counted(proposals.length, 'proposal')} in it</summary>
              <div class="stack">
                {proposals.map((proposal) => (
                  <ProposalText key={proposal.id} proposal={proposal} />
                ))}
              </div>
            </details>
          )}
        </Card>
      )}
      <Card title={`Record ${number}`} aside={moment(at)}>
        {test ? <SealedResult test={test} /> : <p>{sentence(summary)}</p>}
        {diffs.map(({ artifact, patch }) => (
          <Diff key={artifact} patch={patch} />
        ))}
      </Card>
    </>
  );
}
