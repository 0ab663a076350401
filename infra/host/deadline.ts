export const TIMED_OUT = Symbol('timed out');

/** Time is counted in steps, so that a worker that was frozen or asleep doesn't blame the work for the gap. */
const STEP_MS = 1000;

/** Runs `work` with a signal that fires at the deadline or with `outer`. It doesn't wait for work that ignores it. */
export async function withDeadline<T>(
  ms: number,
  outer: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | typeof TIMED_OUT> {
  outer.throwIfAborted();
  const controller = new AbortController();
  // It listens before the work can, so it settles first.
  const interrupted = new Promise<typeof TIMED_OUT>((resolve, reject) => {
    const settle = (): void => (outer.aborted ? reject(outer.reason as Error) : resolve(TIMED_OUT));
    controller.signal.addEventListener('abort', settle);
  });
  const abort = (): void => controller.abort();
  let timer: NodeJS.Timeout | undefined;
  const wait = (left: number): void => {
    timer = left > STEP_MS ? setTimeout(wait, STEP_MS, left - STEP_MS) : setTimeout(abort, left);
  };
  wait(ms);
  outer.addEventListener('abort', abort);
  try {
    return await Promise.race([interrupted, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', abort);
  }
}
