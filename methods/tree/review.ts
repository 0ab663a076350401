import { z } from 'zod';
import type { Direction, Execution } from './node';

export const reviewSchema = z.object({
  is_bug: z.boolean(),
  summary: z.string().default(''),
  metric: z.union([z.number(), z.string().regex(/\d/).transform(Number).pipe(z.number())]).nullish(),
  lower_is_better: z.boolean().nullish(),
});

/** With no evaluator, a reviewer reads the score off the output. It can't invent one, or turn the direction round. */
export function scoreByReview(
  { is_bug, metric, lower_is_better }: z.output<typeof reviewSchema>,
  output: string,
  direction: Direction,
): Pick<Execution, 'score' | 'exception'> {
  const failed = (exception: string): Pick<Execution, 'score' | 'exception'> => ({ score: null, exception });
  if (is_bug) return failed('the reviewer found a bug');
  if (metric === null || metric === undefined) return failed('it printed no score');
  if (lower_is_better === (direction === 'maximize'))
    return failed(
      `its metric is better when ${lower_is_better ? 'lower' : 'higher'}, but the run's direction is ${direction}`,
    );
  const printed = Array.from(
    `${output} ${output.replace(/(?<=\d),(?=\d{3}(?!\d))/g, '')}`.matchAll(/-?\d*\.?\d+(?:e[-+]?\d+)?(%?)/gi),
  ).flatMap(([text, percent]) => (percent ? [parseFloat(text), parseFloat(text) / 100] : [parseFloat(text)]));
  const distance = (value: number): number => Math.abs(value - metric);
  // The reviewer may have rounded it, and the printed figure is the one that counts.
  const [score] = printed
    .filter((value) => distance(value) <= 1e-3 * Math.abs(metric))
    .sort((a, b) => distance(a) - distance(b));
  return score === undefined ? failed(`the reviewer read ${metric}, which it did not print`) : { score };
}
