import type { JSX } from 'preact';
import type { ListedTask, TaskList } from '../../../client/views/tasks';
import { whole } from '../../../core/figures';
import { counted, folded } from '../../../core/text';
import { useHasRole } from '../caller';
import { request } from '../connection';
import type { TabProps } from '../method-part';
import { linkHere, numberIn, select } from '../navigation';
import { Action } from '../parts/actions';
import { Await, Choices, Empty, Pager } from '../parts/basics';
import { PairView } from '../parts/pair';
import { useView } from '../use-view';

const FILTERS: Record<string, (row: ListedTask) => boolean> = {
  all: () => true,
  fixed: ({ change }) => change === 'fixed',
  broken: ({ change }) => change === 'broken',
  failing: ({ failure }) => failure !== null,
  passing: ({ failure, after }) => after !== undefined && failure === null,
};

function SealedRows({
  overview: { run },
  sealed,
}: Pick<TabProps, 'overview'> & Pick<TaskList, 'sealed'>): JSX.Element {
  const maySpend = useHasRole('operator') && run.phase === 'finished';
  return (
    <div class="notice neutral line wrap">
      <span>
        {counted(sealed.tasks, 'test row')} stay hidden: {whole(sealed.fixed)} fixed, {whole(sealed.broken)}{' '}
        broken.
      </span>
      {maySpend && (
        <Action
          title="Spend"
          subject="the test rows"
          question="You can then read them, and they become training rows for good. A later run needs other rows for its test."
          takesReason
          act={(reason) => request(`v1/runs/${run.id}/spend-test`, { reason })}
        />
      )}
    </div>
  );
}

function Filtered({
  list,
  query,
  size,
}: Pick<TabProps, 'query'> & { list: TaskList; size: number }): JSX.Element {
  const { kind, split, find = '' } = query;
  const sought = folded(find);
  const hasText = ({ task, before, after }: ListedTask): boolean =>
    sought === '' ||
    folded([task.id, task.input, task.expected, before?.output, after?.output].join('\n')).includes(sought);
  const found = list.rows.filter(
    (row) => row.failure === (kind ?? row.failure) && row.split === (split ?? row.split) && hasText(row),
  );
  const filters = Object.entries(FILTERS).map(([title, keeps]) => ({ title, rows: found.filter(keeps) }));
  const { title: current, rows } = filters.find(({ title }) => title === query.change) ?? {
    title: 'all',
    rows: found,
  };
  const pages = Math.max(1, Math.ceil(rows.length / size));
  const page = Math.min(pages, Math.max(1, numberIn(query.page) ?? 1));
  return (
    <>
      <div class="filters">
        <Choices
          label="Kinds of change"
          options={filters.map(({ title, rows: { length } }) => ({
            title,
            count: length,
            href: linkHere({ change: title, page: undefined }),
            isCurrent: title === current,
          }))}
        />
        <select
          aria-label="Split"
          value={split ?? ''}
          onChange={({ currentTarget }) =>
            select({ split: currentTarget.value || undefined, page: undefined })
          }
        >
          <option value="">every split</option>
          {[...new Set(list.rows.map((row) => row.split))].sort().map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input
          type="search"
          aria-label="Find in the tasks"
          placeholder="Find"
          defaultValue={find}
          onInput={({ currentTarget }) => select({ find: currentTarget.value || undefined, page: undefined })}
        />
      </div>
      {kind !== undefined && (
        <p>
          Only: {kind} <a href={linkHere({ kind: undefined, page: undefined })}>Show every kind</a>
        </p>
      )}
      {rows.length === 0 ? (
        <Empty>{list.rows.length === 0 ? 'No task can be shown yet.' : 'No task fits.'}</Empty>
      ) : (
        <ol class="card list">
          {rows.slice((page - 1) * size, page * size).map((row, index) => (
            <PairView key={index} pair={row}>
              <span class="quiet">{row.split}</span>
            </PairView>
          ))}
        </ol>
      )}
      <Pager of={{ rows, page, pages, total: rows.length }} />
      {list.omitted > 0 && (
        <p class="quiet">{counted(list.omitted, 'more task')} are only in "ratchet tasks --csv".</p>
      )}
    </>
  );
}

export function Tasks({ run, overview, query, size = 20 }: TabProps & { size?: number }): JSX.Element {
  return (
    <Await view={useView('tasks', { run })}>
      {(list) => (
        <>
          {list.sealed.tasks > 0 && <SealedRows overview={overview} sealed={list.sealed} />}
          <Filtered list={list} query={query} size={size} />
        </>
      )}
    </Await>
  );
}
