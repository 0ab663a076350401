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
  let cleanUp = (): void => undefined;
  const interrupted = new Promise<typeof TIMED_OUT>((resolve, reject) => {
    let timer: NodeJS.Timeout;
    const wait = (left: number): void => {
      timer = setTimeout(
        () => {
          if (left > STEP_MS) return wait(left - STEP_MS);
          resolve(TIMED_OUT);
          controller.abort();
        },
        Math.min(left, STEP_MS),
      );
    };
    wait(ms);
    const onAbort = (): void => {
      reject(outer.reason as Error);
      controller.abort();
    };
    outer.addEventListener('abort', onAbort);
    cleanUp = () => {
      clearTimeout(timer);
      outer.removeEventListener('abort', onAbort);
    };
  });
  try {
    return await Promise.race([interrupted, work(controller.signal)]);
  } finally {
    cleanUp();
  }
}
