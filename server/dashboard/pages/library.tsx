import type { JSX } from 'preact';
import type { GateView } from '../../../core/merge/gate';
import { counted } from '../../../core/text';
import { link, type Place } from '../navigation';
import { Approval } from '../parts/actions';
import { Await, Badge, Card, Empty } from '../parts/basics';
import { History } from '../parts/history';
import { useView } from '../use-view';
import { Artifacts } from './libraries';

function Gate({ gate: { holder, queue }, hasL1 }: { gate: GateView; hasL1: boolean }): JSX.Element {
  const places = [...(holder ? [holder] : []), ...queue];
  return (
    <Card title="The L1 gate" aside="one wide change is tried at a time">
      {places.length === 0 && (
        <Empty>{hasL1 ? 'Nobody holds it, and nobody waits.' : 'This library has no L1 artifact.'}</Empty>
      )}
      <ol class="timeline">
        {places.map((place, index) => (
          <li key={index} class="line">
            <span>
              <a href={link(['runs', place.run])}>{place.run}</a>{' '}
              <span class="quiet">{place.artifacts.join(', ')}</span>
            </span>
            {place === holder ? <Badge tone="busy">holds it</Badge> : <Badge>waits</Badge>}
          </li>
        ))}
      </ol>
    </Card>
  );
}

export function LibraryPage({ name, query }: { name: string; query: Place['query'] }): JSX.Element {
  return (
    <Await view={useView('library', { library: name })}>
      {({ artifacts, records, looks, gate, pending }) => (
        <>
          <div>
            <h1>{name}</h1>
            <p class="quiet">
              {counted(records, 'record')} · {counted(looks, 'look')} at its test rows
            </p>
          </div>
          {pending.map((change) => (
            <Approval key={change.id} library={name} change={change} />
          ))}
          <div class="columns">
            <Card title="Artifacts">
              <Artifacts artifacts={artifacts} />
            </Card>
            <Gate gate={gate} hasL1={artifacts.some(({ layer }) => layer === 'L1')} />
          </div>
          <h2>The ledger</h2>
          <History of={{ library: name }} query={query} />
        </>
      )}
    </Await>
  );
}
