// A run as one HTML file: the dashboard's own code, and the views that it will ask for.
import { createHash } from 'node:crypto';
import { isOfFamily } from '../../core/run/spec';
import { viewKey } from '../../core/view-key';
import { PAGE_RULES } from '../../methods/registry/views';
import type { Environment } from '../environment';
import { pageHtml, readAsset } from './page';
import { CHANGES, type Pairs } from './pairs';
import { openRunSource } from './sources';
import { Views, type DataOf, type QueryOf, type ViewName } from './views';

/** What keeps a long run's report to a size that can be sent. */
const MOST = { pages: 4, trials: 10, rollouts: 120 };

export async function reportOf(environment: Environment, run: string): Promise<string> {
  const views = new Views(environment);
  const kept: Record<string, unknown> = {};
  const keep = async <Name extends ViewName>(name: Name, query: QueryOf<Name>): Promise<DataOf<Name>> =>
    (kept[viewKey(name, query)] ??= await views.read(name, query)) as DataOf<Name>;
  const pagesOf = async <Paged extends { pages: number }>(
    read: (page: number) => Promise<Paged>,
    most = MOST.pages,
  ): Promise<Paged[]> => {
    const pages = [await read(1)];
    while (pages.length < Math.min(most, pages[0]?.pages ?? 0)) pages.push(await read(pages.length + 1));
    return pages;
  };

  const source = await openRunSource(environment, run);
  const { method, outcomes } = (await keep('overview', { run })).run;
  const versions = await pagesOf((page) => keep('versions', { run, page }));
  for (const { number } of versions.flatMap(({ rows }) => rows))
    await keep('version', { run, record: number });
  for (const outcome of [undefined, ...Object.keys(outcomes)])
    await pagesOf((page) => keep('proposals', { run, outcome, page }));

  if (!isOfFamily(source.spec)) {
    let rollouts = 0;
    for (const [index, { name: trial }] of (await keep('trials', { run })).slice(0, MOST.trials).entries()) {
      await keep('pairs', { run, trial });
      const most = index === 0 ? MOST.pages : 1;
      const shown: Pairs[] = [];
      for (const change of CHANGES)
        shown.push(...(await pagesOf((page) => keep('pairs', { run, trial, change, page }), most)));
      // The first page of each kind comes first, so that broken tasks have their rollouts too.
      for (const pair of shown.sort((a, b) => a.page - b.page).flatMap(({ rows }) => rows))
        for (const side of ['before', 'after'] as const)
          if (pair[side] && rollouts++ < MOST.rollouts)
            await keep('rollout', { run, trial, position: pair.position, side });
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
