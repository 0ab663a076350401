import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime, type LogEntry } from '@temporalio/worker';
import { messageOf } from '../core/errors';
import { printNotice } from '../infra/host/notices';
import { BUILD } from '../infra/host/package-files';
import { redacted } from '../infra/host/secrets';
import { isDebugging } from '../infra/host/settings';
import type { Logger } from '../infra/metrics/logger';

const FAULTS = /^(Workflow failed|Activity failed|A step failed|A notice failed|Failed to process Workflow)/;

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

/** The lean one keeps no stacks. */
export function workflowBundle(): { code: string } {
  const name = isDebugging() ? 'workflow-bundle.js' : 'workflow-bundle.lean.js';
  return { code: readFileSync(join(BUILD, name), 'utf8') };
}
