import { own } from '../collections';
import { required } from '../errors';
import { strategies } from '../strategies';
import { folded } from '../text';
import type { Contents } from './artifact';
import { applyDiff, type Diff, type Edit } from './diff';
import { brokenSection } from './frozen-sections';
import { withoutFence, withoutReasoning } from './reply-text';
import type { Refusal, Rules } from './rules';
import { formatFields, templateColumns } from './template';

/** A proposer's raw text for each artifact that it wants to change. */
export interface Proposal {
  texts: Record<string, string>;
  breaking: boolean;
  /** Its texts were made by replacing passages that the proposer quoted, and not by retyping. */
  isPatch?: boolean;
}

/** A shorter input is as likely to be a phrase that a general rule needs. */
const MEMORISED_INPUT_CHARS = 40;

/**
 * Refuses a diff before a rollout is spent on it.
 * `unquotable` are the training inputs that the proposer saw and may not paste in.
 */
export function vetDiff(
  diff: Diff,
  contents: Contents,
  rules: Rules,
  unquotable: readonly string[],
): Diff | Refusal {
  return memorised(diff.edits, unquotable) ?? vetResult(diff, contents, rules) ?? diff;
}

export function parseProposal(proposal: Proposal, contents: Contents, rules: Rules): Diff | Refusal {
  const edits: Edit[] = [];
  for (const [id, text] of Object.entries(proposal.texts)) {
    const parsed = parseEdits(id, text, contents, rules);
    if ('refused' in parsed) return parsed;
    edits.push(...parsed.filter((edit) => edit.before !== edit.after));
  }
  if (Object.keys(proposal.texts).length === 0) return { refused: 'empty', reason: 'nothing was proposed' };
  if (edits.length === 0) return { refused: 'unchanged', reason: 'the artifact already says this' };
  return { edits, breaking: proposal.breaking };
}

/** Checks what a diff would leave behind. Fused and rebased diffs pass through here again. */
export function vetResult(diff: Diff, contents: Contents, rules: Rules): Refusal | undefined {
  return vetChange(contents, applyDiff(contents, diff, rules), rules);
}

export function vetChange(contents: Contents, changed: Contents, rules: Rules): Refusal | undefined {
  for (const id of Object.keys(changed).filter((each) => changed[each] !== contents[each])) {
    const [before, after] = [required(contents[id], id), required(changed[id], id)];
    const rule = required(rules[id], id);
    const { maxChars, strategy } = rule;
    if (after.length > maxChars && after.length > before.length) {
      return {
        refused: 'oversized',
        reason: `${id} would have ${after.length} characters; maxChars is ${maxChars}`,
      };
    }
    const section = brokenSection(before, after, rule.frozenSections);
    if (section !== undefined)
      return { refused: 'frozen', reason: `${id}: the section "${section}" is frozen` };
    const refusal = (strategies[strategy].vet ?? vetPlaceholders)(before, after, rule);
    if (refusal) return { ...refusal, reason: `${id}: ${refusal.reason}` };
  }
  return undefined;
}

function parseEdits(id: string, reply: string, contents: Contents, rules: Rules): Edit[] | Refusal {
  const [rule, content] = [own(rules, id), own(contents, id)];
  if (rule === undefined || content === undefined) {
    return { refused: 'malformed', reason: `there is no artifact named "${id}"` };
  }
  if (rule.frozen) return { refused: 'frozen', reason: `${id} is frozen` };

  const answer = withoutReasoning(reply);
  const text = answer === null ? null : withoutFence(answer);
  if (text === null)
    return { refused: 'truncated', reason: 'the reply ends inside its reasoning or code fence' };
  if (text.trim() === '') return { refused: 'empty', reason: 'nothing was proposed' };

  const strategy = strategies[rule.strategy];
  const changes = strategy.parse(text, content, rule);
  if ('refused' in changes) return changes;
  return changes.map((change) => ({ artifact: id, ...change, before: strategy.read(content, change.key) }));
}

function memorised(edits: readonly Edit[], inputs: readonly string[]): Refusal | undefined {
  const quoted = inputs.map(folded).filter((input) => input.length >= MEMORISED_INPUT_CHARS);
  const pastes = ({ before, after }: Edit): boolean =>
    quoted.some((input) => folded(after ?? '').includes(input) && !folded(before ?? '').includes(input));
  return edits.some(pastes)
    ? { refused: 'memorised', reason: 'it pastes in a training task (search.allowExamples permits that)' }
    : undefined;
}

function vetPlaceholders(before: string, after: string): Refusal | undefined {
  const describe = (had: string[], has: string[], show: (name: string) => string): string | undefined => {
    const lost = had.find((name) => !has.includes(name));
    if (lost !== undefined) return `lose ${show(lost)}`;
    const invented = has.find((name) => !had.includes(name));
    return invented === undefined ? undefined : `gain the unknown placeholder ${show(invented)}`;
  };
  const fields = formatFields(before);
  const damage =
    describe(templateColumns(before), templateColumns(after), (name) => `{{${name}}}`) ??
    // A text that had no {field} is no format string, so braces are ordinary characters in it.
    (fields.length > 0 ? describe(fields, formatFields(after), (name) => `{${name}}`) : undefined);
  return damage === undefined ? undefined : { refused: 'placeholders', reason: `it would ${damage}` };
}
