import type { JSX } from 'preact';
import type { FailureList } from '../../../client/views/tasks';
import { whole } from '../../../core/figures';
import { confusionKind, type ConfusionMatrix } from '../../../core/results/failures';
import { counted } from '../../../core/text';
import { Bars } from '../charts/bars';
import type { TabProps } from '../method-part';
import { link } from '../navigation';
import { Await, Card, Empty, Text } from '../parts/basics';
import { useView } from '../use-view';

function Kinds({ run, list, most }: { run: string; list: FailureList; most?: number }): JSX.Element {
  const { groups, tasks } = list;
  if (groups.length === 0)
    return <Empty>{tasks === 0 ? 'No task has been rolled out near the result.' : 'Nothing fails.'}</Empty>;
  const bars = groups.slice(0, most).map(({ kind, tasks: count }) => ({
    label: kind,
    value: count,
    shown: whole(count),
    tone: 'bad' as const,
    href: link(['runs', run, 'tasks'], { kind }),
  }));
  return <Bars bars={bars} />;
}

const failingOf = ({ failing, tasks }: FailureList): string =>
  `${whole(failing)} of ${counted(tasks, 'task')}`;

export function CommonFailures({ run }: { run: string }): JSX.Element {
  const view = useView('failures', { run });
  return (
    <Card
      title="What still fails"
      aside={view.data && <a href={link(['runs', run, 'failures'])}>{failingOf(view.data)} →</a>}
    >
      <Await view={view}>{(list) => <Kinds run={run} list={list} most={6} />}</Await>
    </Card>
  );
}

function Confusion({
  run,
  matrix: { labels, counts },
}: {
  run: string;
  matrix: ConfusionMatrix;
}): JSX.Element {
  return (
    <Card title="Confusion matrix" aside="a row for each expected label, and a column for each answer">
      <div class="matrix" tabIndex={0} role="group" aria-label="Confusion matrix">
        <table>
          <thead>
            <tr>
              <td />
              {[...labels, '(other)'].map((label) => (
                <th key={label} scope="col">
                  <span>{label}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {labels.map((truth, row) => (
              <tr key={truth}>
                <th scope="row">{truth}</th>
                {counts[row]?.map((count, column) => {
                  const kind =
                    column === row || count === 0
                      ? undefined
                      : labels[column] && confusionKind(truth, labels[column]);
                  return (
                    <td key={column} class={count === 0 ? undefined : column === row ? 'good' : 'bad'}>
                      {kind ? (
                        <a href={link(['runs', run, 'tasks'], { kind })} aria-label={`${kind}: ${count}`}>
                          {whole(count)}
                        </a>
                      ) : (
                        count > 0 && whole(count)
                      )}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function Suspects({ run, list: { suspects, allSuspects } }: { run: string; list: FailureList }): JSX.Element {
  return (
    <Card
      title="Rows to check"
      aside="every variant got these wrong in the same way, which often means a wrong label"
    >
      {suspects.length === 0 && <Empty>There is none.</Empty>}
      <ol class="stack">
        {suspects.map(({ id, input, expected, answer, variants }, index) => (
          <li key={index} class="stack tight">
            <Text text={input} />
            <p class="line">
              <span>
                Expected <strong>{expected}</strong>, but {counted(variants, 'variant')} said{' '}
                <strong>{answer}</strong>
              </span>
              <a class="clip" href={link(['runs', run, 'tasks'], { find: id })}>
                Task {id} →
              </a>
            </p>
          </li>
        ))}
      </ol>
      {allSuspects > suspects.length && (
        <p class="quiet">"ratchet failures --json" has all {whole(allSuspects)}.</p>
      )}
    </Card>
  );
}

export function Failures({ run }: TabProps): JSX.Element {
  return (
    <Await view={useView('failures', { run })}>
      {(list) => (
        <>
          <div class="columns">
            <Card title="What still fails" aside={failingOf(list)}>
              <Kinds run={run} list={list} />
            </Card>
            {list.confusion && <Confusion run={run} matrix={list.confusion} />}
          </div>
          <Suspects run={run} list={list} />
        </>
      )}
    </Await>
  );
}
