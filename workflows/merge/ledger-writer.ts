import { sameContent } from '../../core/artifacts/artifact';
import { pick } from '../../core/collections';
import { applyRecord, draftOf } from '../../core/ledger/library';
import type { Entry } from '../../core/ledger/records';
import type { MergeEvent, MergeRequest, Opening } from '../../core/merge/messages';
import { headFor, type Member, type MergeState } from '../../core/merge/state';
import type { LibraryRef } from '../../core/names';
import { isConfirmed } from '../../core/statistics/confirmation';
import type { MergeEffects } from './effects';

/**
 * The merge workflow's writes. Each is decided on the library as it stands, and decided again if another
 * writer, perhaps a zombie of an earlier execution, turns out to have taken the record's number.
 */
export class LedgerWriter {
  constructor(
    private readonly library: LibraryRef,
    private readonly state: MergeState,
    private readonly activities: MergeEffects['activities'],
  ) {}

  /** False if the place went to another operation. Either way, the state now includes what is stored there. */
  async append(operation: string, entry: Entry): Promise<boolean> {
    const draft = draftOf(this.state.library, operation, entry);
    const stored = await this.activities.appendRecord({ library: this.library, draft });
    this.state.library = applyRecord(this.state.library, stored);
    return stored.operation === operation;
  }

  /** Registers a run's artifacts, takes in its edited files, and places its new rows. */
  async open(id: string): Promise<Opening | { failure: string }> {
    const run = { tenant: this.library.tenant, id };
    while (true) {
      const plan = await this.activities.planOpening({ run, library: this.state.library });
      if ('failure' in plan) return plan;
      const { entry, opening } = plan.value;
      if (entry && !(await this.append(`open/${id}`, entry))) continue;
      await this.activities.recordOpening({ run, opening });
      return opening;
    }
  }

  /** Pins `dev` and `stable` and records the look, unless the same question has been asked before. */
  async look(member: Member): Promise<MergeEvent> {
    while (true) {
      const { library } = this.state;
      const after = headFor(this.state, member);
      const before = pick(library.stable, Object.keys(after));
      if (sameContent(before, after)) return { type: 'look' };

      const question = await this.activities.questionOf({ before, after, testRows: member.opening.testRows });
      const known = library.recentLooks.find((each) => each.question === question);
      const tested = { look: known?.look ?? library.looks + 1, question, before, after };
      if (
        known ||
        (await this.append(`look/${member.run}/${tested.look}`, { kind: 'look', run: member.run, ...tested }))
      ) {
        return { type: 'look', tested, test: known?.test };
      }
    }
  }

  /** A look has one answer: the first that is recorded. */
  async confirm(member: Member, request: Extract<MergeRequest, { type: 'confirm' }>): Promise<MergeEvent> {
    const { tested, promote } = request;
    while (true) {
      const { library } = this.state;
      const recorded = library.recentLooks.find((each) => each.look === tested.look)?.test;
      const test = recorded ?? request.test;
      const stable = pick(library.stable, Object.keys(tested.after));
      // The gain was shown over that `stable`, and says nothing about one that has replaced it since.
      const moves = promote && isConfirmed(test) && sameContent(stable, tested.before);
      if (recorded && !moves) return { type: 'confirmed', test, promoted: sameContent(stable, tested.after) };

      const entry = {
        kind: 'confirmation' as const,
        run: member.run,
        test,
        stable: moves ? tested.after : {},
      };
      if (await this.append(`confirm/${member.run}/${tested.look}`, entry))
        return { type: 'confirmed', test, promoted: moves };
    }
  }
}
