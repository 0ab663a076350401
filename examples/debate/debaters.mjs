// SIMULATED debaters: no language model is involved. Each reads its traits from its prompt, and how often it is
// right depends on them. The engine is not told how.
import { createHash } from 'node:crypto';

function traitIn(prompt, name) {
  return Number(new RegExp(`^- ${name} ([\\d.]+)`, 'm').exec(prompt)?.[1] ?? 0.4);
}

/** Care and practical sense help, and opposition for its own sake does harm. */
export function accuracyOf(prompt) {
  const skill =
    (traitIn(prompt, 'thorough') + traitIn(prompt, 'pragmatic') + 1 - traitIn(prompt, 'contrarian')) / 3;
  return 1 / (1 + Math.exp(-8 * (skill - 0.58)));
}

export function debater({ task, rendered, rolloutId }) {
  const {
    phase = 'propose',
    question = task.input,
    yours,
    target,
    answers,
    specialists = [],
  } = task.meta.debate ?? {};
  const [luck, mood, slip] = [...createHash('sha256').update(rolloutId).digest()].map((byte) => byte / 256);
  const [, a = 0, b = 0] = /(\d+) × (\d+)/.exec(question) ?? [];
  const belief = String(a * b + (luck < accuracyOf(rendered) ? 0 : 10 * Math.ceil(slip * 3 + 0.01)));
  if (phase === 'propose') return { output: belief };
  if (phase === 'critique') {
    const severity = target === belief ? 0 : 0.9 - 0.4 * traitIn(rendered, 'diplomatic');
    return {
      output: { point: `Is ${a} × ${b} really ${target}?`, topic: 'mathematics', severity, complexity: mood },
    };
  }
  if (phase === 'vote')
    return { output: String((answers.find(({ answer }) => answer === belief) ?? answers[0]).number) };
  const advice = specialists.find(({ agreed }) => agreed)?.conclusion;
  return { output: advice ?? (mood < traitIn(rendered, 'conservative') ? yours : belief) };
}
