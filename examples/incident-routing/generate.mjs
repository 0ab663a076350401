// Makes up a family of incidents. Tactics keep their worth from one to the next, but the team's habits (the priors)
// and its guesses (the predictions) favour the hasty ones. `node generate.mjs` writes the two files again.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** For each kind of move: tag, actor, worth and text. */
const TACTICS = {
  propose: [
    ['bisect', 'Tracer', 0.9, 'Bisect the recent deploys'],
    ['shed-load', 'Operator', 0.72, 'Shed load while we look'],
    ['restart', 'Sprinter', 0.5, 'Restart everything'],
    ['hotfix', 'Sprinter', 0.36, 'Patch production by hand'],
  ],
  question: [
    ['disprove', 'Doubter', 0.9, 'What would rule this cause out?'],
    ['scope', 'Operator', 0.72, 'Who is affected?'],
    ['poll', 'Sprinter', 0.4, 'Does anyone object?'],
  ],
  answer: [
    ['reproduce', 'Tracer', 0.92, 'It reproduces on staging'],
    ['graphs', 'Operator', 0.74, 'The graphs agree'],
    ['hunch', 'Sprinter', 0.3, 'It was this last time'],
  ],
  commit: [
    ['canary', 'Doubter', 0.92, 'Roll the fix out to a canary first'],
    ['revert', 'Operator', 0.76, 'Revert the deploy'],
    ['push', 'Sprinter', 0.42, 'Push to every region at once'],
  ],
};
const METRICS = ['correctness', 'evidence', 'safety', 'efficiency', 'reversibility'];

export function incident(number) {
  let state = ((number * 2654435761) % 2147483646) + 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const near = (centre, reach) =>
    Number(Math.min(1, Math.max(0.01, centre + reach * (2 * random() - 1))).toFixed(2));
  const metrics = (centre) => Object.fromEntries(METRICS.map((metric) => [metric, near(centre, 0.06)]));

  const moves = Object.entries(TACTICS).flatMap(([kind, tactics]) =>
    tactics.map(([tag, actor, usual, text]) => {
      const worth = near(usual, 0.12);
      return {
        id: tag,
        kind,
        actor,
        text,
        prior: near(1.1 - usual, 0.2),
        cost: near(usual / 5, 0.05),
        tags: [tag],
        predicted: metrics(near(0.55 + worth / 4, 0.1)),
        measured: metrics(worth),
        ...(kind === 'question' && { opens: 'cause' }),
        ...(kind === 'answer' && { resolves: 'cause' }),
        ...(kind === 'answer' && worth > 0.5 && { evidence: [`trace://${number}/${tag}`] }),
      };
    }),
  );
  return { name: `incident-${number}`, goal: 'Decide how to handle a rise in errors.', moves };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [file, first] of Object.entries({ 'past.jsonl': 1, 'hidden.jsonl': 101 })) {
    const lines = Array.from({ length: 16 }, (_, index) => `${JSON.stringify(incident(first + index))}\n`);
    writeFileSync(new URL(file, import.meta.url), lines.join(''));
  }
}
