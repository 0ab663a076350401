// What a family's ledger records of each decision and each run of an evidence command.
import type { Entry } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import type { Outcome } from './decision';

export type RequestEntry = { run?: string; by: string; receipt: string } & (
  | ({ kind: 'decision'; scenario: string; policy: Hash; answer: Hash } & Omit<Outcome, 'hardFailure'>)
  | { kind: 'evidence'; command: string; arguments: string[]; passed: boolean; answer: Hash }
);

export function describeRequest(entry: Entry): string | undefined {
  switch (entry.kind) {
    case 'decision':
      return `Decide ${entry.scenario}: ${entry.status} ${entry.path.join(' → ')}, reward ${entry.reward} (by ${entry.by})`;
    case 'evidence':
      return `Run ${[entry.command, ...entry.arguments].join(' ')}: ${entry.passed ? 'passed' : 'failed'} (by ${entry.by})`;
    default:
      return undefined;
  }
}
