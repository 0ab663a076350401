import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { messageOf } from '../core/errors';
import { redacted } from '../infra/host/secrets';

const FAULTS = /^(Workflow failed|Activity failed|A step failed|Failed to process Workflow)/;

/** The SDK records a stack for every promise in a workflow, which is about half of a workflow task's time. */
const WITHOUT_STACKS = 'Error.stackTraceLimit = undefined;';

let installed = false;

function isDebugging(): boolean {
  return process.env.RATCHET_LOG === 'debug';
}

export function installRuntime(): void {
  if (installed) return;
  installed = true;
  try {
    Runtime.install({
      logger: isDebugging() ? new DefaultLogger('DEBUG') : new DefaultLogger('WARN', printFault),
      // Whoever started the workers decides what a signal means.
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: { core: isDebugging() ? 'INFO' : 'ERROR', other: 'ERROR' }, forward: {} },
      },
    });
  } catch {
    // The host program uses Temporal too, and has installed its own.
  }
}

/** Lost connections and superseded attempts are routine. A failing workflow or activity would otherwise retry unseen. */
function printFault({ message, meta }: { message: string; meta?: Record<string, unknown> }): void {
  if (FAULTS.test(message)) process.stderr.write(`${message}: ${redacted(messageOf(meta?.error))}\n`);
}

export function workflowBundle(): { code: string } {
  // Beside this folder in a build; tests that run the source use the build's.
  const built = join(__dirname, '..', 'workflow-bundle.js');
  const code = readFileSync(
    existsSync(built) ? built : join(__dirname, '..', 'dist', 'workflow-bundle.js'),
    'utf8',
  );
  // The SDK wants its version note first, and the source map wants no line moved.
  return { code: isDebugging() ? code : code.replace('\n', `\n${WITHOUT_STACKS}`) };
}
