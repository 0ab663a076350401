import { report } from '../../../cli/commands/runs';
import { EXIT } from '../../../cli/exit-codes';
import type { JsonFlag, RequireFlag } from '../../../cli/flags';
import { interruptSignal } from '../../../cli/interrupts';
import { progressReporter } from '../../../cli/output/progress';
import { answer, table } from '../../../cli/output/terminal';
import {
  decide as decideHere,
  Ratchet,
  type DecideOptions,
  type Decision,
  type Family,
} from '../../../client';
import { InputError } from '../../../core/errors';
import { oneLine } from '../../../core/figures';
import { signed } from '../../../core/ledger/describe';
import { counted } from '../../../core/text';

interface FamilyFlags extends JsonFlag {
  config?: string;
  by?: string;
}

function openFamily(config = '.'): Promise<Family> {
  if (process.env.RATCHET_URL)
    throw new InputError(
      "a server's families are reached by its routes, such as /v1/decisions/run. Unset RATCHET_URL to use a config here.",
    );
  return new Ratchet().family(config);
}

export async function decide(
  scenario: string,
  { config, json, ...options }: FamilyFlags & DecideOptions & { ref?: string },
): Promise<number> {
  const idle = (['ref', 'by'] as const).find((flag) => config === undefined && options[flag] !== undefined);
  if (idle) throw new InputError(`--${idle} goes with --config`);
  const decision = await (config === undefined
    ? decideHere(scenario, options)
    : (await openFamily(config)).decide(scenario, { ...options, signal: interruptSignal() }));
  answer(json, decision, () => describe(decision));
  return EXIT.done;
}

function describe(decision: Decision): string {
  const { scenario, status, path, moves, gates, reward, simulations, warnings, run, policy } = decision;
  const steps = path.flatMap((id) => moves.filter((move) => move.id === id));
  const indented = (rows: string[][]): string[] =>
    rows.length > 0 ? [table(rows.map((row) => ['', ...row]))] : [];
  return [
    `${scenario}: ${status} after ${counted(simulations, 'simulation')}`,
    path.length > 0
      ? 'Path'
      : 'No path that the search reached passes every gate. More --simulations reach more.',
    ...indented(steps.map(({ id, kind, actor, text }) => [id, kind, actor, oneLine(text, 80)])),
    ...(gates.length > 0 ? ['Gates'] : []),
    ...indented(gates.map(({ passed, name, detail }) => [passed ? 'pass' : 'FAIL', name, detail])),
    `Reward ${signed(reward, 5)}`,
    ...(run === undefined ? [] : [`Run ${run}, with ${policy?.slice(0, 19) ?? ''}`]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join('\n');
}

export async function evidence(
  command: string,
  given: string[],
  { config, json, by, artifact }: FamilyFlags & { artifact?: string[] },
): Promise<number> {
  const options = { arguments: given, artifacts: artifact, by, signal: interruptSignal() };
  const shown = await (await openFamily(config)).evidence(command, options);
  const verdict = shown.passed ? 'passed' : `failed: ${shown.problem ?? ''}`;
  answer(json, shown, () => `${shown.output}${command} ${verdict}\nCite it as receipt://${shown.receipt}`);
  return shown.passed ? EXIT.done : EXIT.failed;
}

export async function challenge(
  challenger: string | undefined,
  flags: FamilyFlags & RequireFlag,
): Promise<number> {
  const following = { by: flags.by, onProgress: progressReporter(), signal: interruptSignal() };
  return report(await (await openFamily(flags.config)).benchmark(challenger, following), flags);
}
