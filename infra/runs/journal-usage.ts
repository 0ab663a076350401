import { chunk } from 'es-toolkit/array';
import { NO_USAGE, plus, type Usage } from '../../core/budget/usage';
import { groupBy } from '../../core/collections';
import type { Hash } from '../../core/names';
import type { Archive } from '../store/archive';
import { journalKey, readSummary, usageOf, type Bill, type CallName, type JournalEntry } from './journal';

const READS_AT_ONCE = 32;

/** A call's first part. An evaluator's is that only if no program ran before it. */
const OPENING_PARTS: [RegExp, CallName][] = [
  [/^(?:turn-0|search|program)$/, 'rollout'],
  [/^proposal(?:-1)?$/, 'proposal'],
  [/^merge$/, 'merge'],
  [/^(?:review-1|report)$/, 'review'],
];

/**
 * All that the steps whose names begin with `payer` have paid for. Progress records trail the journal, so only this
 * is exact. It reads the tenant's whole journal, which is why it is kept for a run that starts again from the store.
 */
export async function usageInJournal(archive: Archive, payer: string): Promise<Usage> {
  let usage = NO_USAGE;
  for (const shard of await archive.list('journal')) {
    const calls = groupBy(await archive.list(`journal/${shard}`), (name) => name.slice(0, name.indexOf('.')));
    for (const some of chunk([...calls], READS_AT_ONCE)) {
      const bills = (await Promise.all(some.map(([id, names]) => billsOf(archive, id, names)))).flat();
      usage = plus(usage, ...bills.filter((bill) => bill.payer.startsWith(payer)).map(usageOf));
    }
  }
  return usage;
}

async function billsOf(archive: Archive, id: Hash, names: readonly string[]): Promise<Bill[]> {
  const parts = names.map((name) => name.slice(id.length + 1));
  const summary = parts.includes('score') ? await readSummary(archive, id) : undefined;
  if (summary) return summary.bills;
  const bills: Bill[] = [];
  for (const part of parts) {
    const entry = await archive.read<Partial<JournalEntry<unknown>>>(journalKey(id, part));
    const opening = part === 'evaluator' && !parts.includes('program') ? 'program' : part;
    const { payer, cost, requests = 0 } = entry ?? {};
    const opens = OPENING_PARTS.find(([name]) => name.test(opening))?.[1];
    if (payer !== undefined && cost) bills.push({ part, payer, cost, requests, opens });
  }
  return bills;
}
