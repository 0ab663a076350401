// Numbers as the command and the dashboard show them.
import type { Usage } from './budget/usage';
import type { Budget } from './config/schema';
import { counted, printable } from './text';

export function whole(value: number): string {
  return Math.round(value).toLocaleString('en-US');
}

export function dollars(value: number): string {
  return `$${value.toFixed(value > 0 && value < 0.1 ? 4 : 2)}`;
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function spending({ calls, tokens, usd }: Usage, budget: Budget = {}): string {
  const of = (limit: number | undefined, show: (value: number) => string): string =>
    limit === undefined ? '' : ` of ${show(limit)}`;
  return [
    budget.calls === undefined ? counted(calls, 'call') : `${whole(calls)} of ${whole(budget.calls)} calls`,
    (tokens > 0 || budget.tokens !== undefined) && `${whole(tokens)}${of(budget.tokens, whole)} tokens`,
    (usd > 0 || budget.usd !== undefined) && `${dollars(usd)}${of(budget.usd, dollars)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

interface Pace {
  usage: Usage;
  budget: Budget;
  elapsedSeconds: number;
}

/** The share of whichever limit is nearest. */
export function budgetUsed({ usage, budget, elapsedSeconds }: Pace): number {
  const limits = [
    [usage.calls, budget.calls],
    [usage.tokens, budget.tokens],
    [usage.usd, budget.usd],
    [elapsedSeconds / 60, budget.minutes],
  ];
  return Math.max(...limits.map(([spent = 0, limit = Infinity]) => spent / limit));
}

/** Until the first limit is reached, at the pace so far. */
export function secondsLeft(pace: Pace): number | undefined {
  const { elapsedSeconds } = pace;
  const used = budgetUsed(pace);
  return used > 0 && elapsedSeconds >= 1 ? Math.max(0, elapsedSeconds / used - elapsedSeconds) : undefined;
}

export function oneLine(text: string, width: number): string {
  const line = printable(text).replace(/\s+/g, ' ').trim();
  return line.length <= width ? line : `${line.slice(0, width - 1)}…`;
}
