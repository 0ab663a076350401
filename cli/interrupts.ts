import { EXIT } from './exit-codes';
import { say } from './output/terminal';

/** npm passes a terminal's Ctrl-C on, so one key press can arrive twice. */
const SAME_PRESS_MS = 500;

/** Fires at the first Ctrl-C or SIGTERM. The second ends the process, which loses only the calls in flight. */
export function interruptSignal(advice = '"ratchet resume" continues the run.'): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (Date.now() - firstAt > SAME_PRESS_MS) {
        say(`Stopped. ${advice}`);
        process.exit(EXIT.interrupted);
      }
      if (controller.signal.aborted) return;
      firstAt = Date.now();
      say('Stopping once the calls in flight have ended. Ctrl-C again stops now.');
      controller.abort();
    });
  }
  return controller.signal;
}
