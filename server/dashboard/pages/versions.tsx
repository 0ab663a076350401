import type { JSX } from 'preact';
import type { TabProps } from '../method-part';
import { numberIn } from '../navigation';
import { Await, Empty } from '../parts/basics';
import { chosenRecord, History, VersionDetail } from '../parts/history';
import { useView } from '../use-view';

function Chosen({ run, record }: { run: string; record: number }): JSX.Element {
  return (
    <Await view={useView('version', { run, record }, () => true)}>
      {(version) => <VersionDetail version={version} />}
    </Await>
  );
}

export function Versions({ run, query }: TabProps): JSX.Element {
  return (
    <Await view={useView('versions', { run, page: numberIn(query.page) })}>
      {(records) => {
        const chosen = chosenRecord(records, numberIn(query.record));
        return chosen === undefined ? (
          <Empty>This run has made no new version.</Empty>
        ) : (
          <History records={records} chosen={chosen}>
            <Chosen run={run} record={chosen} />
          </History>
        );
      }}
    </Await>
  );
}
