import { mapValues, own, pick } from '../../core/collections';
import { InputError } from '../../core/errors';
import { disagreement, splitsContract, type LibraryState } from '../../core/ledger/library';
import type { OpenEntry } from '../../core/ledger/records';
import { declarationOf, headOf, sourceKey, startingPoints } from '../../core/ledger/starting-point';
import type { Opening } from '../../core/merge/messages';
import { clustered } from '../../core/search/clusters';
import { leastChargedFirst } from '../../core/statistics/looks';
import { neededSplits, placeTasks, requireSplits, sizesOf, tasksBySplit } from '../../core/tasks/splits';
import { readCharges, rememberedSplits } from '../../infra/ledger/test-rows';
import { storeSplitMemory } from '../../infra/runs/split-memory';
import { hashOfTest, storeTaskPages, TaskPages } from '../../infra/runs/task-pages';
import { hashValue } from '../../infra/store/hashing';
import { steeringOf } from '../../methods/registry';
import { checkUploadedPolicies } from '../policies/ask-policy';
import type { RunContext } from '../runs/run-context';

/** What a run's joining changes in the library, if anything, and what the run starts from. */
export async function planOpening(
  context: RunContext,
  { library }: { library: LibraryState },
): Promise<{ opening: Opening; entry?: OpenEntry }> {
  const { services, archive, records, spec } = context;
  if (spec.notify) services.allowList.assertUrl(spec.notify.http);
  // A run that joins again must not put its file over what has been committed since.
  const earlier = await records.opening();
  if (earlier) return { opening: earlier };
  await checkUploadedPolicies(context);

  const declarations = mapValues(spec.artifacts, declarationOf);
  const problem = disagreement(library, declarations);
  if (problem !== undefined) throw new InputError(problem);

  const tasks = await (await TaskPages.open(archive, spec.tasks)).tasks('all');
  const remembered = await rememberedSplits(archive, library, spec.settings);
  const { splits, overruled } = placeTasks(tasks, remembered, spec.ratios, spec.settings.seed);
  const lists = tasksBySplit(tasks, splits, spec.settings.seed);
  const steering = steeringOf(spec);
  requireSplits(sizesOf(lists), neededSplits(spec.settings, steering.neededSplits?.(spec.settings)));

  const clusters = spec.settings.parallel === 'cluster' ? clustered(lists.train) : undefined;
  lists.train = clusters?.flat() ?? lists.train;

  const starts = startingPoints(library, spec);
  const head = headOf(starts);
  // An evaluation shows its rows to the user, so they are placed; but it brings no artifact into the library.
  const ids = (spec.settings.evaluation ?? steering.isReadOnly?.(spec.settings)) ? [] : Object.keys(head);
  const added = ids.filter((id) => own(library.dev, id) === undefined);
  const moved = ids.filter((id) => head[id]?.version !== own(library.dev, id)?.version);
  const read = ids.filter(
    (id) =>
      (starts[id]?.from === 'file' || spec.from === undefined) &&
      spec.artifacts[id]?.source !== own(library.sources, sourceKey(id, spec.name)),
  );
  if (splitsContract({ ...library, stable: library.dev }, pick(head, ids)))
    throw new InputError(
      'starting there would part a contract from an artifact that relies on it. Declare that artifact too.',
    );
  const entry: OpenEntry = {
    kind: 'open',
    run: records.id,
    declarations: pick(declarations, added),
    sources: Object.fromEntries(
      Object.entries(pick(spec.artifacts, read)).map(([id, { source }]) => [
        sourceKey(id, spec.name),
        source,
      ]),
    ),
    identityColumns: spec.identityColumns,
    splits: await storeSplitMemory(archive, new Map([...remembered, ...splits])),
    dev: pick(head, moved),
    stable: pick(head, added),
  };
  const changesLibrary = entry.splits !== library.splits || read.length + moved.length > 0;

  // The sealed test begins with the rows that must pass, which count for nothing else in it.
  const sealed = leastChargedFirst(lists.test, await readCharges(context.ledger, library));
  const test = [...lists.train.filter(({ mustPass }) => mustPass), ...sealed];
  const opening: Opening = {
    head: spec.subject ?? head,
    startedFrom: mapValues(starts, ({ from }) => steering.startedFrom?.(spec) ?? from),
    pages: await storeTaskPages(archive, { ...lists, test }),
    sizes: sizesOf(lists),
    clusters: clusters?.map(({ length }) => length),
    testRows: hashOfTest(
      spec.baseline
        ? hashValue([spec.evaluator, spec.baseline, spec.settings.match?.margin])
        : spec.evaluator,
      test,
    ),
    overruled,
  };
  return { opening, entry: changesLibrary ? entry : undefined };
}

export function recordOpening({ records }: RunContext, { opening }: { opening: Opening }): Promise<void> {
  return records.recordOpening(opening);
}
