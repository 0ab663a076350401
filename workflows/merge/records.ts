// Each write is decided on the library as it stands, and decided again if another writer, perhaps a zombie of an
// earlier execution, turns out to have taken the record's number.
import { sameContent, snapshotOf, type Head } from '../../core/artifacts/artifact';
import { filterValues, mapValues, pick } from '../../core/collections';
import { required } from '../../core/errors';
import { challengerIn, isFamily } from '../../core/ledger/challengers';
import { applyRecord, draftOf, splitsContract } from '../../core/ledger/library';
import type { Entry } from '../../core/ledger/records';
import type { MergeEvent, MergeRequest, Opening } from '../../core/merge/messages';
import { headFor, type Member } from '../../core/merge/state';
import type { Hash } from '../../core/names';
import { isConfirmed } from '../../core/statistics/confirmation';
import { counted } from '../../core/text';
import { refOf, type MergeContext } from './context';

/** False if the place went to another operation. Either way, the state now includes what is stored there. */
export async function append(
  { library, state, activities }: MergeContext,
  operation: string,
  entry: Entry,
): Promise<boolean> {
  const stored = await activities.appendRecord({ library, draft: draftOf(state.library, operation, entry) });
  state.library = applyRecord(state.library, stored);
  return stored.operation === operation;
}

/** For an entry that holds whatever comes before it. */
export async function record(context: MergeContext, operation: string, entry: Entry): Promise<void> {
  while (!(await append(context, operation, entry)));
}

/** Registers a run's artifacts, takes in its edited files, and places its new rows. */
export async function recordOpening(
  context: MergeContext,
  id: string,
): Promise<Opening | { failure: string }> {
  const run = refOf(context, { run: id });
  while (true) {
    const plan = await context.activities.planOpening({ run, library: context.state.library });
    if ('failure' in plan) return plan;
    const { entry, opening } = plan.value;
    if (entry && !(await append(context, `open/${id}`, entry))) continue;
    await context.activities.recordOpening({ run, opening });
    return opening;
  }
}

export async function recordAdoption(
  context: MergeContext,
  member: Member,
  { snapshot, replaces, reason }: Extract<MergeRequest, { type: 'adopt' }>,
): Promise<void> {
  while (true) {
    const moved = filterValues(
      headFor(context.state, member),
      ({ blob }, id) => blob !== (snapshot[id] ?? blob),
    );
    const revisions = Object.values(moved);
    if (revisions.length === 0 || !revisions.every(({ blob }) => replaces.includes(blob))) return;
    const dev = mapValues(moved, (old, id) => ({
      ...old,
      version: old.version + 1,
      blob: snapshot[id] ?? old.blob,
    }));
    const operation = `adopt/${member.run}/${context.state.library.records + 1}`;
    if (await append(context, operation, { kind: 'adopt', run: member.run, dev, reason })) return;
  }
}

/** Pins `dev` and `stable` and records the look, unless the same question has been asked before. */
export async function recordLook(
  context: MergeContext,
  member: Member,
  { pair, challenge, baseline, tasks, pairs }: Extract<MergeRequest, { type: 'look' }>,
): Promise<MergeEvent> {
  while (true) {
    const { library } = context.state;
    const dev = headFor(context.state, member);
    const holding = (blob: Hash): Head => mapValues(dev, (revision) => ({ ...revision, blob }));
    const stable = pick(library.stable, Object.keys(dev));
    const challenger =
      challenge &&
      mapValues(stable, (champion) => challengerIn(library, challenge.policy)?.revision ?? champion);
    const [before, after] = pair
      ? [holding(pair[0]), holding(pair[1])]
      : [baseline ?? stable, challenger ?? dev];
    // A family's `dev` may be another run's challenger, and no attempt would be counted.
    if ((sameContent(before, after) && !baseline) || (isFamily(library) && !challenge))
      return { type: 'look' };
    const question = await context.activities.questionOf({
      before,
      after,
      testRows: member.opening.testRows,
    });
    const asked = library.recentLooks.findLast((each) => each.question === question);
    // A test that a budget cut short, and that showed nothing, is not the last word. More rows cost a new look.
    const wasShort = asked?.test && asked.test.tasks < tasks && !isConfirmed(asked.test);
    const known = wasShort ? undefined : asked;
    const asking = { question, before, after, ...(baseline && { isMatch: true as const }) };
    const planned =
      known && (known.test ?? known.rows === undefined)
        ? undefined
        : await context.activities.planLook({
            run: refOf(context, member),
            library,
            pairs,
            begun: known?.rows,
          });
    if (planned === undefined) {
      const { look, rows, test } = required(known, 'look');
      return { type: 'look', tested: { ...asking, look, rows }, test };
    }
    const tested = { ...asking, look: library.looks + 1, rows: planned.rows };

    const contest = challenge && [...Object.values(snapshotOf(before)), member.opening.testRows].join('/');
    if (
      challenge &&
      library.recentLooks.filter((each) => each.contest === contest).length >= challenge.attempts
    )
      return {
        type: 'refused',
        reason: `this champion has been challenged ${counted(challenge.attempts, 'time')} on these hidden scenarios (decide.attempts). Add new ones to try again.`,
      };
    const entry = { kind: 'look' as const, run: member.run, ...tested, contest, charges: planned.charges };
    if (await append(context, `look/${member.run}/${tested.look}`, entry)) return { type: 'look', tested };
  }
}

/** A look has one answer: the first that is recorded. */
export async function recordConfirmation(
  context: MergeContext,
  member: Member,
  request: Extract<MergeRequest, { type: 'confirm' }>,
): Promise<MergeEvent> {
  const { tested, promote } = request;
  while (true) {
    const { library } = context.state;
    const recorded = library.recentLooks.find((each) => each.look === tested.look)?.test;
    const test = recorded ?? request.test;
    const stable = pick(library.stable, Object.keys(tested.after));
    // The gain was shown over that `stable`, and says nothing about one that has replaced it since.
    const moves =
      promote &&
      isConfirmed(test) &&
      (tested.isMatch ? !sameContent(stable, tested.after) : sameContent(stable, tested.before)) &&
      !splitsContract(library, tested.after);
    if (recorded && !moves) return { type: 'confirmed', test, promoted: sameContent(stable, tested.after) };
    const entry = { kind: 'confirmation' as const, run: member.run, test, stable: moves ? tested.after : {} };
    if (await append(context, `confirm/${member.run}/${tested.look}`, entry))
      return { type: 'confirmed', test, promoted: moves };
  }
}
