// The two ways in which a move gets evidence: a command that the engine runs for it, or a receipt of an earlier run.
import type { Step } from '../../../activities/metering/paid-step';
import { runInSandbox } from '../../../activities/sandboxes/run-in-sandbox';
import { own } from '../../../core/collections';
import { InputError, required } from '../../../core/errors';
import type { Receipt } from '../../../core/ledger/receipts';
import type { Hash } from '../../../core/names';
import { clipped } from '../../../core/text';
import { loadFiles } from '../../../infra/sandbox/file-tree';
import { hashBytes, hashValue } from '../../../infra/store/hashing';
import { refusalOf } from '../config';
import type { Evidence } from '../decision';
import { citedReceipts, RECEIPT_SCHEME, type Check, type Move } from '../scenario';
import { decisionSpecOf, receiptsOf } from './family-context';

const MOST_OUTPUT_CHARS = 256 * 1024;

export interface SignedEvidence extends Omit<Evidence, 'receipt'> {
  receipt: Receipt<'evidence'>;
}

/** The command is on the allow-list, or the caller has made a mistake. */
export async function runEvidenceCommand(
  step: Step,
  check: Check & { artifacts?: string[] },
  signal: AbortSignal,
): Promise<SignedEvidence> {
  const [{ commands, receiptSeconds }, receipts] = [decisionSpecOf(step), await receiptsOf(step)];
  const refusal = refusalOf(commands, check);
  if (refusal !== undefined) throw new InputError(refusal);
  const { command, files, workspace, timeoutSeconds } = required(own(commands, check.command), 'command');
  const began = Date.now();
  const result = await runInSandbox(step, {
    argv: [...command, ...check.arguments],
    workspace: await loadFiles(step.archive, workspace),
    support: await loadFiles(step.archive, files),
    timeoutSeconds,
    signal,
  });

  const wanted = (check.artifacts ?? []).map((path) => [path, result.files?.get(path)?.content] as const);
  const missing = wanted.find(([, content]) => content === undefined)?.[0];
  const problem = result.crash ?? (missing === undefined ? undefined : `it left no file ${missing}`);
  const output = clipped(result.stdout, MOST_OUTPUT_CHARS);
  const seen = {
    command: check.command,
    arguments: check.arguments,
    passed: problem === undefined,
    artifacts: Object.fromEntries(
      wanted.flatMap(([path, content]) => (content ? [[path, hashBytes(content)]] : [])),
    ),
  };
  const receipt = receipts.sign('evidence', { ...seen, output: hashBytes(output) }, receiptSeconds.evidence);
  return { ...seen, output, problem, ms: Date.now() - began, receipt };
}

/**
 * The move with the evidence that holds up. `id` names this completion of the scenario: a receipt is spent on it,
 * and the verdict on each is journalled, so that a step which comes back doesn't find them expired.
 */
export async function withEvidence(
  step: Step,
  id: Hash,
  move: Move,
  { isActors, warn }: { isActors: boolean; warn: (warning: string) => void },
): Promise<Move> {
  if (move.checks.length + citedReceipts(move).length === 0) return move;
  const receipts = await receiptsOf(step);
  const [trusted, violations] = [[...move.trusted], [...move.violations]];
  const weigh = async (
    part: string,
    what: string,
    obtain: (signal: AbortSignal) => Promise<string>,
  ): Promise<void> => {
    try {
      const { receipt, passed } = await step.meter.once({ id, part }, async (signal) => {
        const obtained = await obtain(signal);
        const shown = await receipts.read('evidence', obtained);
        await receipts.spend(obtained, id);
        return { receipt: obtained, passed: shown.passed };
      });
      if (passed) trusted.push(RECEIPT_SCHEME + receipt);
      else violations.push(`${what} failed`);
    } catch (error) {
      // What an actor makes up is its own failure. The same in a user's scenario is the user's to mend.
      if (!(error instanceof InputError)) throw error;
      if (!isActors) throw new InputError(`move ${move.id}: ${error.message}`);
      warn(`move ${move.id}: ${error.message}`);
    }
  };

  for (const check of move.checks)
    await weigh(`check-${hashValue(check).slice(0, 16)}`, `check ${check.command}`, async (signal) =>
      receipts.keep((await runEvidenceCommand(step, check, signal)).receipt),
    );
  for (const receipt of citedReceipts(move))
    await weigh(`receipt-${hashValue(receipt).slice(0, 16)}`, `the command of receipt ${receipt}`, () =>
      Promise.resolve(receipt),
    );
  return { ...move, trusted: [...new Set(trusted)], violations };
}
