// What a config leaves unsaid and its data says: the logged system prompt, the tools' descriptions, and the scorer.
import { attempt, attemptAsync } from 'es-toolkit/util';
import { mapValues, own } from '../../core/collections';
import { isRecord } from '../../core/json';
import { hasAssertions } from '../../core/scorers/assertions';
import { chatIn, sharedSystemOf, toolsIn } from '../../infra/data/chat-rows';
import { chooseColumns, type Columns } from '../../infra/data/columns';
import { rememberingReader } from '../../infra/data/read-table';
import type { Table } from '../../infra/data/table';
import { methodOf } from '../../methods/registry';
import type { LoadedConfig } from '../config/load-config';
import { readSources } from './data-sources';
import { planTools } from './plan-tools';

/** Undefined where the data doesn't call for one. */
export function scorerFor(
  { rows }: Table,
  { chat, expected }: Columns,
): 'assertions' | 'tool-call' | undefined {
  if (expected !== undefined)
    return hasAssertions(own(rows[0]?.cells ?? {}, expected)) ? 'assertions' : undefined;
  const callsTool = rows.some((row) => {
    const [, read] = attempt(() =>
      chat === undefined ? undefined : chatIn(row, { column: chat, scoresCalls: true }),
    );
    return isRecord([read?.logged].flat()[0]);
  });
  return callsTool ? 'tool-call' : undefined;
}

export async function withDataDefaults(given: LoadedConfig, home: string): Promise<LoadedConfig> {
  const { config, value } = given;
  const isBlank = ({ initial, path, strategy }: (typeof config.artifacts)[string]): boolean =>
    initial === undefined && path === undefined && ['single-slot', 'append-rules'].includes(strategy);
  const hasScorer = isRecord(value) && value.scorer !== undefined;
  const hasOwnData = methodOf(config).config?.hasOwnData === true || config.data.benchmark !== undefined;
  if (hasOwnData || (hasScorer && !Object.values(config.artifacts).some(isBlank))) return given;

  const loaded = { ...given, readTable: given.readTable ?? rememberingReader() };
  // Whatever is wrong with the data is reported in its turn.
  const [, found] = await attemptAsync(async () => {
    const table = (await readSources(loaded, { home, needsTest: false }))[0]?.table;
    return table && { table, columns: chooseColumns(table, config.data), ...(await planTools(loaded)) };
  });
  if (!found) return loaded;
  const { table, columns, functions } = found;
  const prompts = Object.values(config.artifacts).filter(({ tool }) => tool === undefined);
  const descriptionOf = (name: string): string | undefined =>
    (functions ?? table.rows.flatMap((row) => attempt(() => toolsIn(row, columns.tools))[1] ?? [])).find(
      (each) => each.function.name === name,
    )?.function.description;
  const logged =
    columns.chat !== undefined && prompts.length === 1 ? sharedSystemOf(table, columns.chat) : undefined;
  const artifacts = mapValues(config.artifacts, (artifact) => {
    if (!isBlank(artifact)) return artifact;
    const initial = artifact.tool === undefined ? logged : descriptionOf(artifact.tool);
    return initial === undefined ? artifact : { ...artifact, initial };
  });
  const scorer = (hasScorer ? undefined : scorerFor(table, columns)) ?? config.scorer;
  return { ...loaded, config: { ...config, artifacts, scorer } };
}
