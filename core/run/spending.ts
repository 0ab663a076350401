// Where a run's budget has gone.
import { NO_USAGE, plus } from '../budget/usage';
import type { Assignment } from '../trial/assignment';
import type { Child } from './state';
import type { Spending } from './stored-status';

function purposeOf(assignment: Assignment | undefined): keyof Spending {
  switch (assignment?.purpose) {
    case undefined:
    case 'preflight':
      return 'search';
    case 'pool':
      return assignment.ticket.purpose === 'oracle' ? 'oracle' : 'trials';
    case 'measure':
      return 'trials';
    case 'audit':
      return 'oracle';
    default:
      return 'test';
  }
}

export function withSpendingOf(spending: Spending = {}, children: readonly Child[]): Spending {
  const total = { ...spending };
  for (const { assignment, lease } of children) {
    const purpose = purposeOf(assignment);
    total[purpose] = plus(total[purpose] ?? NO_USAGE, lease.usage);
  }
  return total;
}
