// What the store shows of the fate of a run's cards.
import { ageOf } from '../../core/artifacts/artifact';
import { pick } from '../../core/collections';
import type { CardRecord, Settlement } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { lastWords, type EditReport } from '../../core/run/edit-reports';
import type { RunEvent } from '../../core/run/events';
import { clipped } from '../../core/text';
import type { RunContext } from './run-context';

const MOST_DROPPED_IN_RESULT = 500;
const MOST_CHARS = 4000;
const UNMEASURED = { effect: null, interval: null, tasks: 0 };

/** `told` are in its progress records. `untold` are commits that reached the ledger after the last of those. */
export async function readSettlements({
  archive,
  records,
  ledger,
  spec,
}: RunContext): Promise<{ told: Settlement[]; untold: Settlement[] }> {
  const told = (await records.events()).flatMap((event): Settlement[] =>
    event.type === 'card' ? [{ card: event.card, outcome: event.outcome, age: event.age }] : [],
  );
  const untold: Settlement[] = [];
  const known = new Set(told.map(({ card, outcome }) => card + outcome));
  for await (const { record, state } of ledger.history()) {
    if (record.entry.kind !== 'commit' || record.entry.run !== spec.id) continue;
    const age = ageOf(pick(state.dev, Object.keys(spec.artifacts)));
    for (const id of record.entry.cards) {
      const { undoes } = await archive.value<CardRecord>(id);
      const settlement: Settlement = {
        card: undoes ?? id,
        outcome: undoes === undefined ? 'committed' : 'tidied',
        age,
      };
      if (!known.has(settlement.card + settlement.outcome)) untold.push(settlement);
    }
  }
  return { told, untold };
}

/** Stores the edits that were kept or measured, for the result. `recent` events are not yet in a progress record. */
export async function reportEdits(
  { archive, records }: RunContext,
  { recent }: { recent: RunEvent[] },
): Promise<Hash> {
  const settled = lastWords([...(await records.events()), ...recent]);
  const dropped = settled
    .filter(({ outcome, effect }) => outcome !== 'committed' && effect)
    .slice(-MOST_DROPPED_IN_RESULT);
  const kept = settled.filter(({ outcome }) => outcome === 'committed');
  const reports: EditReport[] = [];
  for (const { card, outcome, effect } of [...kept, ...dropped]) {
    const { texts } = (await archive.value<CardRecord>(card)).proposal;
    const text = clipped(Object.values(texts).join('\n\n'), MOST_CHARS);
    reports.push({ id: card, artifacts: Object.keys(texts), text, outcome, ...UNMEASURED, ...effect });
  }
  return archive.putValue(reports);
}
