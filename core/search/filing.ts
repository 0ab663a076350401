// From a proposer's reply to cards: it is split into edits that stand alone, and each is vetted and stored.
import type { Contents } from '../artifacts/artifact';
import { appliedWhole, applyDiff, inverseOf, onlyAdds, touchedBy, type Diff } from '../artifacts/diff';
import { addition, withoutElisions } from '../artifacts/hunks';
import type { ArtifactRules, Refusal } from '../artifacts/rules';
import { splitDiff } from '../artifacts/splitting';
import { parseProposal, vetDiff, type Proposal } from '../artifacts/vetting';
import { groupBy, own } from '../collections';
import type { Card, CardRecord } from '../merge/card';
import { shortHash, type Hash } from '../names';
import { patchesIn } from '../strategies/file-tree';
import { partsOfKey } from '../strategies/passages';
import { WHOLE_TEXT } from '../strategies/single-slot';
import type { ProposalLog } from './search';

type Rules = Record<string, ArtifactRules>;

export interface Filing {
  contents: Contents;
  rules: Rules;
  /** The training inputs that the proposer saw and may not paste in. */
  unquotable: string[];
  record: Omit<CardRecord, 'proposal' | 'result'>;
  card: Pick<Card, 'kind' | 'task' | 'seen'>;
  hash: (value: unknown) => Hash;
  store: (record: CardRecord) => Promise<Hash>;
}

const SLOT_CHARS = 6;

/** `shown` is the head with the additions that the proposer was shown. A rewrite is read as a change to that. */
export function editsIn(proposal: Proposal, head: Contents, shown: Contents, rules: Rules): Diff[] | Refusal {
  const isPatch =
    proposal.isPatch ??
    Object.entries(proposal.texts).every(
      ([id, text]) =>
        own(rules, id)?.strategy === 'file-tree' &&
        patchesIn(text)?.every((passage) => withoutElisions('', passage) === passage),
    );
  const splitOn = (contents: Contents): Diff[] | Refusal => {
    const diff = parseProposal(proposal, contents, rules);
    return 'refused' in diff ? diff : splitDiff(diff, contents, rules, isPatch);
  };
  const rewritesShown = Object.keys(proposal.texts).some(
    (id) => ['single-slot', 'file-tree'].includes(own(rules, id)?.strategy ?? '') && shown[id] !== head[id],
  );
  const pieces = splitOn(rewritesShown ? shown : head);
  if ('refused' in pieces || !rewritesShown) return pieces;
  const standing = pieces.filter((piece) => appliedWhole(head, piece, rules));
  const buildsOnShown = pieces.some((piece) => !standing.includes(piece) && shapeOf(piece) !== 'deletes');
  return buildsOnShown || standing.length === 0 ? splitOn(head) : standing;
}

export async function fileEdits(
  proposal: Proposal,
  edits: Diff[] | Refusal,
  filing: Filing,
): Promise<ProposalLog> {
  const { contents, rules, record, store } = filing;
  const log: ProposalLog = { cards: [], refused: [] };
  for (const edit of 'refused' in edits ? [edits] : edits) {
    const result = 'refused' in edit ? edit : vetDiff(edit, contents, rules, filing.unquotable);
    const told = 'refused' in edit ? proposal : asProposed(edit, proposal);
    const id = await store({ ...record, proposal: told, result });
    if ('refused' in result) log.refused.push({ card: id, outcome: result.refused });
    else log.cards.push(await cardFor(id, told, result, filing));
  }
  return log;
}

export async function cardFor(id: Hash, proposal: Proposal, diff: Diff, filing: Filing): Promise<Card> {
  const { contents, rules, record, card, hash, store } = filing;
  const inverse = inverseOf(diff, applyDiff(contents, diff, rules), rules);
  const slotOf = (...parts: string[]): string => hash(parts).slice(0, SLOT_CHARS);
  const slots = diff.edits.map(({ artifact, key }) => {
    const { scope, passage } = partsOfKey(key);
    return slotOf(artifact, scope) + (passage === undefined ? '' : slotOf(passage));
  });
  return {
    ...card,
    id,
    edit: shortHash(hash(diff.edits.map(({ artifact, key, after }) => [artifact, key, after]))),
    shape: shapeOf(diff),
    artifacts: touchedBy(diff),
    // Other edits were written for the old contract. And two sets of examples would each hide what the other is worth.
    slots: diff.breaking ? [''] : card.kind === 'examples' ? [...slots, 'examples'] : slots,
    breaking: diff.breaking,
    base: record.base,
    undo: await store({ ...record, proposal, result: inverse, undoes: id }),
    gain: 0,
    tries: 0,
  };
}

function shapeOf(diff: Diff): Card['shape'] {
  return onlyAdds(diff) ? 'adds' : diff.edits.every(({ after }) => after === null) ? 'deletes' : 'rewrites';
}

/** A hunk is told by itself, and not as the whole text that it came in. */
function asProposed({ edits }: Diff, whole: Proposal): Proposal {
  const isFold = new Set(edits.map(({ after }) => after === null)).size > 1;
  if (isFold || edits.some(({ key }) => partsOfKey(key).passage === undefined)) return whole;
  const told = [...groupBy(edits, ({ artifact }) => artifact)].map(
    ([artifact, passages]): [string, string] => [
      artifact,
      passages
        .map(({ before, after }) =>
          after === null ? `Delete: ${before ?? ''}` : before === null ? after : `${before} → ${after}`,
        )
        .join('\n'),
    ],
  );
  return { texts: Object.fromEntries(told), breaking: whole.breaking };
}

/** One edit that adds a text whole, however much of it is like what the artifact has. */
export function additionOf(artifact: string, text: string, head: Contents, rules: Rules): Diff | Refusal {
  if (text.trim() === '' || own(rules, artifact)?.strategy !== 'single-slot')
    return parseProposal({ texts: { [artifact]: text }, breaking: false }, head, rules);
  const change = addition(WHOLE_TEXT, head[artifact] ?? '', text);
  return { edits: [{ ...change, artifact, before: null }], breaking: false };
}

/** One edit that takes some additions out of the head, and adds the proposal's text in their place. */
export function foldOf(
  { texts }: Proposal,
  head: Contents,
  additions: readonly Diff[],
  rules: Rules,
): Diff[] | Refusal {
  const [[artifact, text] = ['', '']] = Object.entries(texts);
  const removal = inverseOf({ edits: additions.flatMap(({ edits }) => edits), breaking: false }, head, rules);
  const bare = appliedWhole(head, removal, rules);
  if (bare === undefined || text.trim() === '')
    return { refused: 'empty', reason: 'there was nothing to fold' };
  const added = additionOf(artifact, text, bare, rules);
  if ('refused' in added) return added;
  // A fold may be one of the additions, word for word. That one stays, since a fused diff holds each key once.
  const edits: Diff['edits'] = [...removal.edits, ...added.edits];
  const diff = {
    edits: edits.filter((edit) => edits.every((other) => other === edit || other.key !== edit.key)),
    breaking: false,
  };
  const grows = (applyDiff(head, diff, rules)[artifact] ?? '').length >= (head[artifact] ?? '').length;
  return grows ? { refused: 'oversized', reason: 'it is no shorter than the edits that it folds' } : [diff];
}
