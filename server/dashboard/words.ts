import type { Outcome } from '../../core/merge/card';

export const OUTCOME_MEANINGS: Record<Outcome, string> = {
  committed: 'was proven, and is in dev',
  tidied: 'was committed, earned nothing, and was taken out again',
  'screened-out': 'was unlikely to help',
  duplicate: 'the same edit had been tried',
  rejected: 'lost its trial',
  unsure: 'it showed neither gain nor harm',
  untried: 'the run ended first',
  stale: 'dev had moved on too far',
  conflict: 'a rival edit of the same key won',
  buggy: 'the program failed',
  vetoed: 'the learned verifier expected the oracle to refuse',
  'oracle-rejected': 'won its trial, but not before the oracle',
  declined: 'a person said no',
  empty: 'nothing was proposed',
  unchanged: 'it changed nothing',
  malformed: 'it could not be read or applied',
  truncated: 'the reply was cut off',
  oversized: 'it made the artifact too long',
  frozen: 'it touched something frozen',
  placeholders: 'it lost or invented a placeholder',
  memorised: 'it pasted a training task in',
  'no-adapter': 'it broke a contract, and left a dependant behind',
  'section-violation': 'it strayed from its section',
  'proposer-error': 'the proposer failed',
};

export function score(value: number): string {
  return Math.abs(value) >= 1e5 || (value !== 0 && Math.abs(value) < 1e-3)
    ? value.toExponential(2)
    : value.toFixed(3);
}

export function moment(iso: string): string {
  return new Date(iso)
    .toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })
    .replaceAll(' ', '\u00a0');
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?!]$/.test(text) ? '' : '.'}`;
}
