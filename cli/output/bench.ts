import type { BenchPlan, BenchResult, MeanInterval } from '../../client';
import { dollars, whole } from '../../core/figures';
import { asText } from '../../core/json';
import { signed } from '../../core/ledger/describe';
import { counted } from '../../core/text';
import { table } from './terminal';

export function describePlan(plan: BenchPlan): string {
  const { arms, seeds, cells, budget, tasks, cost } = plan;
  const rows = arms.map(({ name, changes }) => [
    name,
    Object.entries(changes)
      .flatMap(([key, value]) => (value === undefined ? [] : [`${key}: ${asText(value)}`]))
      .join(', ') || 'none',
  ]);
  const limits = Object.entries(budget).map(([key, limit]) => `${key}=${limit}`);
  const completed = cells.filter((cell) => cell.completed).length;
  const total = [
    cost.calls !== null &&
      `${budget.calls === undefined ? 'roughly' : 'up to'} ${counted(cost.calls, 'call')}`,
    cost.tokens !== null && `roughly ${whole(cost.tokens)} tokens`,
    cost.usd === null ? 'no price is known' : `roughly ${dollars(cost.usd)}`,
    budget.minutes !== undefined && `up to ${counted(budget.minutes * cells.length, 'minute')}`,
  ];
  return [
    table([['ARM', 'CHANGES'], ...rows]),
    '',
    `${counted(arms.length, 'arm')} × ${counted(seeds.length, 'seed')} = ${counted(cells.length, 'cell')}` +
      `${completed > 0 ? ` (${completed} completed already)` : ''}, each with a budget of ${limits.join(', ')}`,
    `Tasks: ${whole(tasks.train)} train, ${whole(tasks.validation)} validation, ${whole(tasks.test)} test; ` +
      `none is among the config's ${counted(plan.sealedTasks, 'sealed task')}`,
    `Total cost: ${total.filter(Boolean).join('; ')}`,
    ...plan.warnings.map((warning) => `warning: ${warning}`),
  ].join('\n');
}

export function describeBench({ arms, warnings }: BenchResult): string {
  const rows = arms.map(({ name, gain, difference, confirmed, completed, mean }) => [
    name,
    withInterval(gain),
    withInterval(difference),
    `${confirmed} of ${completed}`,
    ...(mean ? [whole(mean.calls), dollars(mean.usd), mean.seconds.toFixed(1)] : []),
  ]);
  return [
    table([['ARM', 'HELD-OUT GAIN', 'AGAINST THE FIRST', 'CONFIRMED', 'CALLS', 'USD', 'SECONDS'], ...rows]),
    '',
    'Figures are means over seeds. Brackets hold 95% intervals, which need two seeds or more.',
    ...warnings.map((warning) => `warning: ${warning}`),
  ].join('\n');
}

function withInterval(figure: MeanInterval | null): string {
  if (figure === null) return '';
  return signed(figure.mean) + (figure.interval ? ` [${figure.interval.map(signed).join(', ')}]` : '');
}
