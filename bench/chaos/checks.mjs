// What must hold of each run once the faults are over.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import proto from '@temporalio/proto';
import { runWorkflowId } from '../../dist/core/names.js';
import { usageInJournal } from '../../dist/infra/runs/journal-usage.js';
import { connectClient } from '../../dist/infra/temporal/connection.js';
import { SECRETS } from './cluster.mjs';
import { TOKENS_IN_REPLY } from './methods.mjs';

/** A reply is on its way to the journal for this long, on a machine that is this busy. */
export const SLACK_MS = 2000;

/** Whether a fault met the call before its reply could be stored. */
export function wasExposed({ worker, began, ended = Infinity }, faults) {
  return faults.some(
    (fault) =>
      fault.workers.includes(worker) && began < fault.ended + SLACK_MS && fault.began < ended + SLACK_MS,
  );
}

export async function checkRun(ratchet, archive, id, calls, faults) {
  const { status, error, usage, budget, outcomes, method } = await (await ratchet.run(id)).status();
  const journal = await usageInJournal(archive, `${runWorkflowId({ tenant: archive.tenant, id })}/`);
  const library = await ratchet.library(id);
  const verified = await library.verify();
  const cards = (await library.log()).flatMap(({ entry }) => (entry.kind === 'commit' ? entry.cards : []));
  const repeated = calls.length - journal.tokens / TOKENS_IN_REPLY;
  const exposed = calls.filter((call) => wasExposed(call, faults)).length;
  const needless = calls.filter(
    ({ rollout }, at) =>
      rollout &&
      calls.findLast((other, then) => then < at && other.rollout === rollout && !wasExposed(other, faults)) &&
      !wasExposed(calls[at], faults),
  );
  // An edit that was taken back is in the ledger twice: once itself, and once as its inverse.
  const settled = method === 'descent' ? (outcomes.committed ?? 0) + 2 * (outcomes.tidied ?? 0) : 0;
  const problems = [
    status !== 'completed' && `it is ${status}: ${error}`,
    journal.calls > budget.calls && `its journal has ${journal.calls} calls, and its budget ${budget.calls}`,
    usage.tokens !== journal.tokens &&
      `it reports ${usage.tokens} tokens, and its journal has ${journal.tokens}`,
    repeated > exposed && `${repeated} calls were repeated, and ${exposed} were in flight`,
    needless.length > 0 && `${needless.length} rollouts were repeated that no fault had met`,
    calls.some(({ wasStored }) => wasStored) &&
      'a rollout was repeated although its reply was in the journal',
    !verified.ok && `verify: ${verified.problems.join('; ')}`,
    verified.prepared > 0 && 'a commit is half made',
    (new Set(cards).size !== cards.length || cards.length !== settled) &&
      `its ledger has ${cards.length} cards, and its outcomes ${settled}`,
  ];
  return {
    calls: calls.length,
    repeated,
    exposed,
    problems: problems.filter(Boolean).map((problem) => `${id}: ${problem}`),
  };
}

/** No key may be in a history, a log or the store, and no task in a history. */
export async function leaksIn(cluster) {
  const client = await connectClient({ address: cluster.env.TEMPORAL_ADDRESS, namespace: 'default' });
  const histories = [];
  for await (const { workflowId, runId } of client.workflow.list()) {
    const history = await client.workflow.getHandle(workflowId, runId).fetchHistory();
    histories.push(Buffer.from(proto.temporal.api.history.v1.History.encode(history).finish()));
  }
  const stored = readdirSync(join(cluster.disk, 'data/ratchet/chaos/default'), { recursive: true })
    .filter((name) => name.endsWith('xl.meta'))
    .map((name) => readFileSync(join(cluster.disk, 'data/ratchet/chaos/default', name)));
  const places = [...histories, ...stored, ...cluster.logs.map(({ log }) => log)];
  return [
    (histories.length === 0 || stored.length === 0) && 'there was nothing to look for leaks in',
    histories.some((history) => history.includes('slice ')) && "a history holds a task's text",
    places.some((place) => SECRETS.some((secret) => place.includes(secret))) && 'a key has leaked',
  ].filter(Boolean);
}
