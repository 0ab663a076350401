// The tables that a config's data comes from, and the split that each one's rows are given.
import { join, resolve } from 'node:path';
import { required } from '../../core/errors';
import { SPLITS, type Split } from '../../core/tasks/task';
import { numberedRows, tableOfObjects } from '../../infra/data/json-rows';
import { withAssertions } from '../../infra/data/promptfoo-tests';
import { readTable } from '../../infra/data/read-table';
import { joinSplits, type Table } from '../../infra/data/table';
import { atField, type LoadedConfig } from '../config/load-config';

export interface Source {
  table: Table;
  split?: Split;
  mustPass?: true;
}

function tableOfRows(field: string, rows: readonly unknown[]): Table {
  return withAssertions(tableOfObjects(field, numberedRows(rows)));
}

function readFile(loaded: LoadedConfig, field: string, path: string): Promise<Table> {
  return atField(loaded, field, () =>
    (loaded.readTable ?? readTable)(resolve(loaded.folder, path), loaded.config.data),
  );
}

export async function readSources(
  loaded: LoadedConfig,
  { home, needsTest }: { home: string; needsTest: boolean },
): Promise<Source[]> {
  const { data } = loaded.config;
  const given = (['path', 'train', 'rows', 'huggingface'] as const).filter((key) => data[key] !== undefined);
  if (given.length !== 1)
    throw loaded.errorAt(
      'data',
      'needs exactly one of path, train (with test), rows, huggingface and benchmark',
    );
  const stray = (data.train === undefined ? (['validation', 'test'] as const) : (['split'] as const)).find(
    (key) => data[key],
  );
  if (stray) throw loaded.errorAt(`data.${stray}`, `can't be used with data.${given.join()}`);

  if (data.huggingface) {
    const { fetchHuggingFace } = await import('../../infra/data/hugging-face.js');
    return [{ table: await fetchHuggingFace(data.huggingface, join(home, 'cache', 'huggingface')) }];
  }
  const tables: Partial<Record<Split, Table>> = {};
  if (data.train !== undefined) {
    for (const split of SPLITS) {
      const table =
        data[split] === undefined ? undefined : await readFile(loaded, `data.${split}`, data[split]);
      // Of a file that has splits of its own, only the one that is asked for may be used.
      tables[split] = table && (table.rows[0]?.split ? partOf(table, split) : table);
    }
    return sourcesOf(loaded, needsTest, tables);
  }
  const { rows = [] } = data;
  const table =
    data.path !== undefined
      ? await readFile(loaded, 'data.path', data.path)
      : Array.isArray(rows)
        ? tableOfRows('data.rows', rows)
        : joinSplits(
            'data.rows',
            Object.entries(rows).map(([name, some]) => [name, tableOfRows('data.rows', some)]),
          );
  if (table.rows[0]?.split === undefined) return [{ table }];
  for (const split of SPLITS)
    if (table.rows.some((row) => row.split === split)) tables[split] = partOf(table, split);
  const lacking = (['train', 'test'] as const).find(
    (split) => !tables[split] && (split === 'train' || (needsTest && loaded.config.confirm)),
  );
  if (lacking)
    throw loaded.errorAt(
      'data',
      `${table.source} has splits of its own, but none is named "${lacking}". Rename one.`,
    );
  return sourcesOf(loaded, needsTest, tables);
}

function partOf(table: Table, split: Split): Table {
  const warnings = split === 'train' ? table.warnings : [];
  return { ...table, rows: table.rows.filter((row) => row.split === split), warnings };
}

/** Training rows are divided among the splits that have none, except that only a benchmark's become test rows. */
export function sourcesOf(
  { config: { data, confirm }, errorAt }: LoadedConfig,
  needsTest: boolean,
  { train, validation, test }: Partial<Record<Split, Table>>,
): Source[] {
  const table = required(train, 'train');
  if (data.benchmark && !validation && !test) return [{ table }];
  if (data.split)
    throw errorAt(
      'data.split',
      `can't be used with ${data.benchmark ? 'a benchmark' : 'data'} that has splits of its own`,
    );
  if (!test && confirm && needsTest)
    throw data.benchmark
      ? errorAt(
          'data.benchmark',
          'it has no test tasks. Name their split in "splits", or set "confirm: false".',
        )
      : errorAt('data.test', 'is missing. Give a test file, or set "confirm: false".');
  return [
    { table, split: validation && 'train' },
    ...(validation ? [{ table: validation, split: 'validation' as const }] : []),
    ...(test ? [{ table: test, split: 'test' as const }] : []),
  ];
}

export async function mustPassSources(loaded: LoadedConfig): Promise<Source[]> {
  const field = 'objectives.mustPass';
  const given = loaded.config.objectives?.mustPass;
  if (given === undefined) return [];
  const table = typeof given === 'string' ? await readFile(loaded, field, given) : tableOfRows(field, given);
  return [{ table, split: 'train', mustPass: true }];
}
