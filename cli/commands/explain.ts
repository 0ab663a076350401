import { connect, type Explanation } from '../../client';
import { oneLine, spending } from '../../core/figures';
import { configFrom } from '../config-flags';
import { EXIT } from '../exit-codes';
import type { ConfigFlags, JsonFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { effectCell } from '../output/summary';
import { answer, table } from '../output/terminal';
import { exitCodeOfUnfinished } from './evaluate';

export async function explain(
  path: string | undefined,
  flags: ConfigFlags & JsonFlag & { ref?: string },
): Promise<number> {
  const [config, options] = await configFrom(path, flags);
  const signal = interruptSignal();
  const explanation = await (await connect()).explain(config, { ...options, ref: flags.ref, signal });
  answer(flags.json, explanation, () => describe(explanation));
  return exitCodeOfUnfinished(explanation, signal) ?? EXIT.done;
}

function describe({ parts, usage }: Explanation): string {
  const rows = parts.map((part) => [
    effectCell(part) || 'not left out',
    part.artifact,
    oneLine(part.text, 80),
  ]);
  const key = 'An effect is how much the mean score falls without the part, with its 95% interval.';
  return `${table([['EFFECT', 'ARTIFACT', 'PART'], ...rows])}\n\n${key} It took ${spending(usage)}.`;
}
