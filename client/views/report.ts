// A run as one HTML file: the dashboard's own code, and the views that it will ask for.
import { createHash } from 'node:crypto';
import { groupBy } from '../../core/collections';
import { NotFoundError } from '../../core/errors';
import { isOfFamily } from '../../core/run/spec';
import { viewKey } from '../../core/view-key';
import { PAGE_RULES } from '../../methods/registry/views';
import type { Environment } from '../environment';
import { pageHtml, readAsset } from './page';
import { CHANGES, type Pair } from './pairs';
import { openRunSource } from './sources';
import { Views, type DataOf, type QueryOf, type ViewName } from './views';

/** What keeps a long run's report to a size that can be sent. */
const MOST = { pages: 4, trials: 10, rollouts: 1000, transcriptChars: 3_000_000 };

export async function reportOf(environment: Environment, run: string): Promise<string> {
  const views = new Views(environment);
  const kept: Record<string, unknown> = {};
  const keep = async <Name extends ViewName>(name: Name, query: QueryOf<Name>): Promise<DataOf<Name>> =>
    (kept[viewKey(name, query)] ??= await views.read(name, query)) as DataOf<Name>;
  const pagesOf = async <Paged extends { pages: number }>(
    read: (page: number) => Promise<Paged>,
  ): Promise<Paged[]> => {
    const pages = [await read(1)];
    while (pages.length < Math.min(MOST.pages, pages[0]?.pages ?? 0))
      pages.push(await read(pages.length + 1));
    return pages;
  };

  const source = await openRunSource(environment, run);
  const { method, outcomes } = (await keep('overview', { run })).run;
  const versions = await pagesOf((page) => keep('versions', { run, page }));
  for (const { number } of versions.flatMap(({ rows }) => rows))
    await keep('version', { run, record: number });
  for (const outcome of [undefined, ...Object.keys(outcomes)])
    await pagesOf((page) => keep('proposals', { run, outcome, page }));

  await keep('changes', { run });
  if (!isOfFamily(source.spec)) {
    await keep('failures', { run });
    const { rows } = await keep('tasks', { run });
    const trials: Pair[][] = [];
    for (const { name: trial } of (await keep('trials', { run })).slice(0, MOST.trials)) {
      await keep('pairs', { run, trial });
      for (const change of CHANGES) trials.push((await keep('pairs', { run, trial, change, page: 1 })).rows);
    }
    // The lists take turns, so that the first rows under each filter have their transcripts.
    const lists = [
      ...groupBy(rows, ({ change, failure }) => `${change ?? ''} ${String(!failure)}`).values(),
      trials.flat(),
    ];
    const sides = lists
      .flatMap((list) => list.map((pair, place) => ({ pair, place })))
      .sort((a, b) => a.place - b.place)
      .flatMap(({ pair }) => [pair.after ?? [], pair.before ?? []].flat());
    let room = MOST.transcriptChars;
    for (const { rollout } of sides.slice(0, MOST.rollouts)) {
      if (room > 0)
        room -= JSON.stringify(await keep('rollout', { run, rollout }).catch(unlessCollected)).length;
    }
  }
  for (const { view, ...query } of (await PAGE_RULES[method]?.inReport(source)) ?? [])
    await keep(view as ViewName, { run, ...query });

  const [script, style] = await Promise.all([readAsset('app.js'), readAsset('app.css')]);
  const digest = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  // With no "<" in it, nothing that a user wrote can end the element.
  const data = JSON.stringify({ run, at: new Date().toISOString(), views: kept }).replaceAll('<', '\\u003c');
  return pageHtml(
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src ${digest(script)}; style-src ${digest(style)}"><style>${style}</style>`,
    `<script type="application/json" id="report">${data}</script><script>${script}</script>`,
  );
}

/** A rollout that `gc` has removed has no transcript. */
function unlessCollected(error: unknown): null {
  if (error instanceof NotFoundError) return null;
  throw error;
}
