import type { ComponentChildren, JSX } from 'preact';
import type { RunRow } from '../../../client/views/overview';
import { SealedResult } from '../charts/gain';
import { link } from '../navigation';
import { Card, Empty } from './basics';

/** `children` take the place of the link to the tasks. */
export function SealedTest({
  run: { id, test, phase, promoted },
  children,
}: {
  run: RunRow;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <Card
      title="Sealed test"
      aside={test && !children && <a href={link(['runs', id, 'tasks'])}>Task by task →</a>}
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
      {children}
    </Card>
  );
}
