// Held measures. The regression that credits edits with the score also shows what each does to these.
import { mean } from 'es-toolkit/math';
import { own } from '../../core/collections';
import { areRivals } from '../../core/merge/card';
import { isCost } from '../../core/scorers/measures';
import type { Estimate } from '../../core/statistics/effect';
import { measureOther } from './credit';
import { factorsThatAre, type Experiment, type Factor, type Sample } from './experiment';

/** In standard errors: a harm that keeps an edit out of the head, and one that ends its study. */
export const HARM = { likely: 1.64, sure: 2.5 };

/** Gives each factor under study its effect on each held measure, as a gain. A cost's is a share of the start's. */
export function weighHeld(experiment: Experiment, hold: Record<string, number>): void {
  for (const name of Object.keys(hold)) {
    const known = experiment.samples.flatMap((sample) => withValues(sample, name));
    const values = known.flatMap(({ scores }) => scores);
    if (values.length === 0) continue;
    const state = ((experiment.held ??= {})[name] ??= {});
    // The regression takes scores that are about as far apart as 0 and 1 at most, and of which more is better.
    const unit = isCost(name) ? -(state.unit ??= 2 * mean(values) || 1) : 1;
    const samples = known.map((sample) => ({
      ...sample,
      scores: sample.scores.map((value) => Number(unit < 0) + value / unit),
    }));
    const fit = measureOther(
      { ...experiment, samples },
      ({ onHeld }) => onHeld?.[name]?.fitted ?? 0,
      state.variances,
    );
    state.variances = fit.variances;

    const studied = factorsThatAre(experiment, 'live', 'landing', 'kept', 'leaving');
    const estimates = new Map(studied.map((factor) => [factor, fit.measure(factor)]));
    const inHead = factorsThatAre(experiment, 'kept', 'leaving', 'fixed');
    const gained = inHead.reduce(
      (total, each) => total + (estimates.get(each)?.gain ?? each.onHeld?.[name]?.fitted ?? 0),
      0,
    );
    const start = isCost(name) ? Math.max(1e-3, 1 - fit.level + gained) : 1;
    for (const [factor, { gain, error, tasks }] of estimates) {
      if (tasks === 0) continue;
      // A measure that seldom fails has little spread, so one task's luck is added, or it would pass for a sure harm.
      const doubt = isCost(name) ? error : Math.hypot(error, 1 / tasks);
      factor.onHeld = {
        ...factor.onHeld,
        [name]: { gain: gain / start, error: doubt / start, tasks, fitted: gain },
      };
      const change = Number(((isCost(name) ? -gain : gain) / start).toFixed(4));
      if (factor.measured) factor.measured.measures = { ...factor.measured.measures, [name]: change };
    }
  }
}

/** The sample with this measure's values for scores, on the tasks that have one. */
function withValues(sample: Sample, name: string): Sample[] {
  const values = own(sample.held ?? {}, name) ?? [];
  const tasks = sample.tasks.filter((_, at) => typeof values[at] === 'number');
  return tasks.length > 0 ? [{ ...sample, tasks, scores: values.filter((value) => value !== null) }] : [];
}

/**
 * The edits that the tolerances leave no room for, each with the measure that it harms. Those that gain most for their
 * harm get the room first. A harm counts only if it is `errors` standard errors clear of none.
 */
export function overTolerance(
  experiment: Experiment,
  hold: Record<string, number>,
  errors: number,
): Map<Factor, string> {
  const over = new Map<Factor, string>();
  for (const [name, tolerance] of Object.entries(hold)) {
    const effectOf = ({ onHeld }: Factor): Pick<Estimate, 'gain' | 'error'> =>
      own(onHeld ?? {}, name) ?? { gain: 0, error: 0 };
    const isBeyond = (gain: number, error: number): boolean => gain < -Math.max(tolerance, errors * error);
    const worthOf = (factor: Factor): number => factor.mean / Math.max(1e-6, -effectOf(factor).gain);
    const hopeful = factorsThatAre(experiment, 'live').filter(({ good }) => good > 1 / 2);
    const admitted = factorsThatAre(experiment, 'fixed', 'landing');
    const rest = factorsThatAre(experiment, 'live').filter((factor) => !hopeful.includes(factor));
    for (const factor of [...factorsThatAre(experiment, 'kept'), ...hopeful].sort(
      (a, b) => worthOf(b) - worthOf(a),
    )) {
      const { gain, error } = effectOf(factor);
      // Of two live rivals, only one can be committed.
      const beside = admitted.filter(
        (other) =>
          other.standing !== 'live' || factor.standing !== 'live' || !areRivals(other.card, factor.card),
      );
      const all = [...beside, factor].map(effectOf);
      const total = all.reduce((sofar, each) => sofar + each.gain, 0);
      if (
        isBeyond(gain, error) ||
        (gain < 0 && isBeyond(total, Math.hypot(...all.map((each) => each.error))))
      )
        over.set(factor, name);
      else admitted.push(factor);
    }
    for (const factor of rest)
      if (isBeyond(effectOf(factor).gain, effectOf(factor).error)) over.set(factor, name);
  }
  return over;
}
