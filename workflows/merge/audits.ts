import { byUrgency } from '../../core/merge/audits';
import type { Verdict } from '../../core/merge/messages';
import { headFor, type Member, type MergeState } from '../../core/merge/state';
import { refOf, type MergeContext } from './context';
import { append } from './records';

/** One at a time for each run, which pays for auditing its own commits. */
export function grantAudit(state: MergeState, member: Member): void {
  if (member.auditing || member.paused || !member.auditsCommits || member.audits.length === 0) return;
  const [next, ...rest] = byUrgency(state.library, member.audits);
  if (next === undefined) return;
  member.auditing = { ...next, epoch: ++state.epoch };
  member.audits = rest;
  member.events.push({
    type: 'audit',
    audit: { epoch: state.epoch, before: next.before, after: next.after },
  });
}

/** A failed audit's record is also its revert, so that both happen or neither. */
export async function concludeAudit(
  context: MergeContext,
  member: Member,
  { decision, tally }: Verdict,
): Promise<void> {
  const { auditing: audit, run } = member;
  delete member.auditing;
  if (audit === undefined || decision === 'unsure') return;
  const { commit, artifacts, diff, features } = audit;
  const passed = decision === 'accept';
  while (true) {
    const dev = passed
      ? {}
      : await context.activities.prepareRevert({
          run: refOf(context, member),
          head: headFor(context.state, member),
          audit,
        });
    if (
      await append(context, `audit/${commit}`, {
        kind: 'audit',
        run,
        commit,
        artifacts,
        diff,
        features,
        passed,
        tally,
        dev,
      })
    ) {
      member.events.push({ type: 'audited', commit, passed, reverted: Object.keys(dev), tally });
      return;
    }
  }
}
