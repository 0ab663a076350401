import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, type LogEntry } from '@temporalio/worker';
import { messageOf } from '../core/errors';
import { printNotice } from '../infra/host/notices';
import { redacted } from '../infra/host/secrets';
import { isDebugging } from '../infra/host/settings';
import type { Logger } from '../infra/metrics/logger';

const FAULTS = /^(Workflow failed|Activity failed|A step failed|A notice failed|Failed to process Workflow)/;

/** The SDK records a stack for every promise in a workflow, which is about half of a workflow task's time. */
const WITHOUT_STACKS = 'Error.stackTraceLimit = undefined;';

/** In a workflow's sandbox, each look at a global leaves JavaScript. The SDK replaces none of these. */
const BOUND_GLOBALS =
  'const { Array, Float64Array, JSON, Map, Math, Number, Object, Set, String } = globalThis;';

let installed = false;

/** With a `logger`, faults are logged there; without, they are plain lines on stderr. */
export function installRuntime({
  logger,
  metricsPort,
}: { logger?: Logger; metricsPort?: number } = {}): void {
  if (installed) return;
  const debugs = isDebugging();
  installed = true;
  try {
    Runtime.install({
      logger: new DefaultLogger(
        debugs ? 'DEBUG' : 'WARN',
        logger ? (entry) => logEntry(logger, entry) : debugs ? undefined : printFault,
      ),
      // Whoever started the workers decides what a signal means.
      shutdownSignals: [],
      telemetryOptions: {
        logging: { filter: { core: debugs ? 'INFO' : 'ERROR', other: 'ERROR' }, forward: {} },
        metrics:
          metricsPort === undefined ? undefined : { prometheus: { bindAddress: `0.0.0.0:${metricsPort}` } },
      },
    });
  } catch {
    // The host program uses Temporal too, and has installed its own.
  }
}

/** Lost connections and superseded attempts are routine. A failing workflow or activity would otherwise retry unseen. */
function printFault({ message, meta }: { message: string; meta?: Record<string, unknown> }): void {
  if (FAULTS.test(message)) printNotice(`${message}: ${redacted(messageOf(meta?.error))}`);
}

function logEntry(logger: Logger, { level, message, meta = {} }: LogEntry): void {
  const { workflowId, activityType, error } = meta as Record<string, unknown>;
  const fields = { workflowId, activityType, error: error === undefined ? undefined : messageOf(error) };
  // A rollout worker has no workflows by design.
  const isWarning = level === 'WARN' && !message.startsWith('No workflows registered');
  logger[level === 'ERROR' ? 'error' : isWarning ? 'warn' : 'debug'](fields, message);
}

export function workflowBundle(): { code: string } {
  // Beside this folder in a build; tests that run the source use the build's.
  const built = join(__dirname, '..', 'workflow-bundle.js');
  const code = readFileSync(
    existsSync(built) ? built : join(__dirname, '..', 'dist', 'workflow-bundle.js'),
    'utf8',
  );
  if (isDebugging()) return { code };
  // The SDK wants its version note first, and a source map last. With no stacks to map, an empty one spares parsing it.
  const emptyMap = Buffer.from(
    JSON.stringify({ version: 3, file: 'workflow-bundle.js', sources: [], names: [], mappings: '' }),
  ).toString('base64');
  const script = code
    .slice(0, code.lastIndexOf('base64,'))
    .replace('\n', `\n${WITHOUT_STACKS}${BOUND_GLOBALS}`);
  return { code: `${script}base64,${emptyMap}` };
}
