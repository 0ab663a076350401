// What the merge workflow does for a library whose one artifact is a decision policy.
import { required } from '../../core/errors';
import { challengerIn, championOf, objectionTo } from '../../core/ledger/challengers';
import { POLICY_ARTIFACT } from '../../core/ledger/library';
import type { FamilyEvent, MergeRequest } from '../../core/merge/messages';
import type { Answer, Order } from '../../core/merge/orders';
import { memberOf, type Member } from '../../core/merge/state';
import type { MergeContext } from './context';
import { append } from './records';

/** A lease can be taken over once it has expired or its run has left. It needn't be renewed: the fence keeps order. */
export async function grantLease(
  context: MergeContext,
  { run }: Member,
  { by, ms }: Extract<MergeRequest, { type: 'lease' }>,
): Promise<FamilyEvent> {
  while (true) {
    const { lease, records } = context.state.library;
    if (lease?.run === run) return { type: 'leased', fence: lease.fence };
    if (lease && Date.now() < lease.expiresAt && memberOf(context.state, lease.run))
      return { type: 'lease-held', holder: lease.run };
    await append(context, `lease/${run}/${records + 1}`, {
      kind: 'lease',
      run,
      by,
      expiresAt: Date.now() + ms,
    });
  }
}

/** The fence is checked against the very record that the challenger's follows, so no takeover can slip between. */
export async function enterChallenger(
  context: MergeContext,
  { run }: Member,
  { fence, by, policy, parent, experience }: Extract<MergeRequest, { type: 'enter' }>,
): Promise<FamilyEvent> {
  while (true) {
    const { library } = context.state;
    const known = challengerIn(library, policy);
    if (known?.fences.includes(fence))
      return { type: 'entered', challenger: { [POLICY_ARTIFACT]: known.revision } };
    if (library.lease?.fence !== fence) return { type: 'fenced-off', holder: library.lease?.run };

    const old = required(library.dev[POLICY_ARTIFACT], 'policy');
    const inherited = parent === championOf(library)?.blob ? [] : challengerIn(library, parent)?.trainers;
    await append(context, `challenger/${run}/${fence}`, {
      kind: 'challenger',
      run,
      fence,
      policy,
      trainers: [...new Set([...(known?.trainers ?? []), ...(inherited ?? []), by])],
      experience,
      dev:
        old.blob === policy ? {} : { [POLICY_ARTIFACT]: { ...old, version: old.version + 1, blob: policy } },
    });
  }
}

/** One record swaps the champion, or none does. The receipt is spent only on a promotion that would go through. */
export async function promoteOnProof(
  context: MergeContext,
  { id, head, receipt, by, reason }: Extract<Order, { action: 'promote' }>,
): Promise<Answer> {
  if (receipt === undefined)
    return { refusal: 'a policy is promoted only on proof. Give the receipt of its benchmark (--receipt).' };
  const presented = { library: context.library, receipt };
  const proof = await context.activities.readProof(presented);
  if ('failure' in proof) return { refusal: proof.failure };
  if ((head[POLICY_ARTIFACT]?.blob ?? proof.value.challenger) !== proof.value.challenger)
    return { refusal: 'the receipt is for another challenger' };

  while (true) {
    const { library } = context.state;
    const objection = objectionTo(library, proof.value, by);
    if (objection !== undefined) return { refusal: objection };
    const spent = await context.activities.spendProof({ ...presented, order: id });
    if ('failure' in spent) return { refusal: spent.failure };
    const stable = {
      [POLICY_ARTIFACT]: required(challengerIn(library, proof.value.challenger), 'challenger').revision,
    };
    const entry = {
      kind: 'promote' as const,
      stable,
      by,
      reason,
      proof: { receipt, look: proof.value.look },
    };
    if (await append(context, `order/${id}`, entry)) return { record: context.state.library.records };
  }
}
