import { EXIT, exitCodeOf } from '../../../cli/exit-codes';
import type { ChangeFlags, JsonFlag } from '../../../cli/flags';
import { interruptSignal } from '../../../cli/interrupts';
import { answer, say } from '../../../cli/output/terminal';
import {
  connect,
  InputError,
  type DebateResult,
  type OpenOptions,
  type RatchetConfig,
} from '../../../client';
import { oneLine, spending } from '../../../core/figures';
import { isRecord } from '../../../core/json';
import { forOneDebate } from '../config';

type Flags = JsonFlag & Pick<ChangeFlags, 'budget'> & { config?: string; model?: string; library?: string };

/** One debate is a run too, so the same command continues it after a crash. */
export async function debate(
  question: string,
  { config, model, library, budget, json }: Flags,
): Promise<number> {
  if (config !== undefined && model !== undefined) throw new InputError('give --config or --model, not both');
  const amend: OpenOptions['amend'] = (source) => {
    const written = isRecord(source.value) ? source.value : {};
    if (written.method !== 'population')
      throw new InputError(`${source.locate(['method'])}: a debate needs "method: population"`);
    return {
      ...source,
      value: {
        ...forOneDebate(written, question),
        ...(library && { library }),
        ...(budget && { budget: { ...(isRecord(written.budget) && written.budget), ...budget } }),
      },
    };
  };
  const given =
    model === undefined
      ? (config ?? '.')
      : ({ name: 'debate', method: 'population', agent: { model } } satisfies RatchetConfig);
  const { run } = await (await connect()).open(given, { amend });
  const signal = interruptSignal();
  const result = await run.resume({ signal });
  const { id, status, usage, debate: held } = result;
  answer(json, { id, status, answer: held?.answer ?? null, tree: held ?? null, usage }, () => {
    if (!held) return '';
    const said = held.answer ?? 'No debater gave an answer.';
    return [said, '', ...linesOf(held), '', `Cost: ${spending(usage)}`].join('\n');
  });
  for (const warning of result.warnings) say(`warning: ${warning}`);
  if (held?.answer) return EXIT.done;
  say(
    `error: the debate has no answer: ${result.error ?? result.pauseReason ?? (held ? 'every debater failed' : 'its budget ended first')}`,
  );
  return signal.aborted ? EXIT.interrupted : exitCodeOf(result) || EXIT.failed;
}

function linesOf(debate: DebateResult): string[] {
  const { id, depth, point, answer: said, debaters, hasMajority, wasCut, children } = debate;
  const outcome = `${hasMajority ? 'a majority' : 'no majority'} of ${debaters.length}${wasCut ? ', cut short' : ''}`;
  const line = `${depth === 0 ? '' : `${'   '.repeat(depth - 1)}└─ `}${point === undefined ? id : oneLine(point, 60)} → ${oneLine(said ?? '', 60)} (${outcome})`;
  return [line, ...children.flatMap(linesOf)];
}
