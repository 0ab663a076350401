import {
  connect,
  Ratchet,
  type LedgerRecord,
  type LibraryApi,
  type OrderOptions,
  type SettledCard,
} from '../../client';
import { arrayOf } from '../../client/library/library-handle';
import { InputError } from '../../core/errors';
import { oneLine } from '../../core/figures';
import { describeTally } from '../../core/ledger/describe';
import { shortHash } from '../../core/names';
import { counted } from '../../core/text';
import { describeEntry } from '../../methods/registry';
import { EXIT } from '../exit-codes';
import type { JsonFlag } from '../flags';
import { effectCell } from '../output/summary';
import { answer, say, table } from '../output/terminal';

interface LibraryFlags extends JsonFlag {
  library?: string;
}

async function open(flags: LibraryFlags): Promise<LibraryApi> {
  return (await connect()).library(flags.library);
}

export async function log(
  card: string | undefined,
  flags: LibraryFlags & { cards?: boolean },
): Promise<void> {
  if (card !== undefined && flags.cards) throw new InputError('give a proposal or --cards, not both');
  const library = await open(flags);
  if (card === undefined && !flags.cards) {
    const records = await library.log();
    const cards = new Map((flags.json ? [] : await arrayOf(library.cards())).map((each) => [each.id, each]));
    return answer(flags.json, records, () => table(records.flatMap((record) => recordRows(record, cards))));
  }

  const cards = await arrayOf(library.cards(card));
  if (card !== undefined && cards.length === 0)
    throw new InputError(
      `library ${library.name} has no settled proposal "${card}". "ratchet log --cards" lists them.`,
    );
  answer(flags.json, cards, () =>
    card === undefined ? table(cards.map(cardRow)) : cards.map(cardInFull).join('\n\n'),
  );
}

/** Under a commit, each of its edits with its latest measurement. */
function recordRows(
  { number, at, entry }: LedgerRecord,
  cards: ReadonlyMap<string, SettledCard>,
): string[][] {
  const edits = (entry.kind === 'commit' ? entry.cards : []).flatMap((id) => cards.get(id) ?? []);
  return [
    [`#${number}`, at.slice(0, 19).replace('T', ' '), describeEntry(entry)],
    ...edits.map((edit) => [
      '',
      '',
      `  ${effectCell(edit)}  ${oneLine(Object.values(edit.proposal).join(' '), 70)}`,
    ]),
  ];
}

function cardRow({ id, outcome, reason = '', proposal, ...measured }: SettledCard): string[] {
  return [
    shortHash(id),
    outcome,
    effectCell(measured),
    oneLine(Object.values(proposal).join(' '), 60),
    oneLine(reason, 80),
  ];
}

function cardInFull({ id, run, outcome, reason, tasks, proposal, ...measured }: SettledCard): string {
  return [
    `Proposal ${shortHash(id)} of run ${run}: ${outcome}${reason === undefined ? '' : `; ${reason}`}`,
    `Effect: ${effectCell(measured) || 'not measured'}`,
    `Prompted by: ${tasks.join(', ')}`,
    ...Object.entries(proposal).map(([artifact, text]) => `For ${artifact}:\n${text}`),
  ].join('\n');
}

export async function diff(
  from: string | undefined,
  to: string | undefined,
  flags: LibraryFlags & { pending?: boolean },
): Promise<void> {
  if (flags.pending && from !== undefined) throw new InputError('--pending takes no versions');
  if (flags.pending) return showPending(flags);
  const diffs = await (await open(flags)).diff(from, to);
  answer(flags.json, diffs, () =>
    diffs.length === 0 ? 'No differences.' : diffs.map(({ patch }) => patch.trimEnd()).join('\n'),
  );
}

async function showPending(flags: LibraryFlags): Promise<void> {
  const pending = await (await open(flags)).approvals();
  const described = pending.flatMap(({ id, run, tally, diffs }) => [
    `Change ${id} of run ${run}: validation ${describeTally(tally)}`,
    ...diffs.map(({ patch }) => patch),
  ]);
  answer(flags.json, pending, () => described.join('\n') || 'No change waits for approval.');
}

type OrderFlags = LibraryFlags & OrderOptions;

async function order(flags: OrderFlags, give: (library: LibraryApi) => Promise<LedgerRecord>): Promise<void> {
  const record = await give(await open(flags));
  const { entry, number } = record;
  answer(flags.json, record, () => `#${number} ${describeEntry(entry)}`);
  const ratchet = await connect();
  if (
    entry.kind === 'review' &&
    ratchet instanceof Ratchet &&
    !(await ratchet.run(entry.run)).isBeingWorkedOn()
  )
    say(`Continue the run with: ratchet resume ${entry.run}`);
}

export function approve(id: string | undefined, flags: OrderFlags): Promise<void> {
  return order(flags, (library) => library.approve(id, flags));
}

export function reject(id: string | undefined, flags: OrderFlags): Promise<void> {
  return order(flags, (library) => library.reject(id, flags));
}

export function promote(ref: string | undefined, flags: OrderFlags & { receipt?: string }): Promise<void> {
  return order(flags, (library) => library.promote(ref, flags));
}

export function rollback(flags: OrderFlags): Promise<void> {
  return order(flags, (library) => library.rollback(flags));
}

export async function verify(flags: LibraryFlags): Promise<number> {
  const result = await (await open(flags)).verify();
  const { library, ok, records, blobs, problems } = result;
  answer(flags.json, result, () =>
    ok
      ? `Library ${library} is sound: ${counted(records, 'record')} and ${counted(blobs, 'blob')} match their hashes.`
      : [`Library ${library} is damaged:`, ...problems.map((problem) => `  ${problem}`)].join('\n'),
  );
  return ok ? EXIT.done : EXIT.failed;
}
