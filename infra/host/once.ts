/** All callers share one run of `work`. Only if that fails does the next call run it again. */
export function onceDone<T>(work: () => Promise<T>): () => Promise<T> {
  let done: Promise<T> | undefined;
  const forget = (error: unknown): never => {
    done = undefined;
    throw error;
  };
  return () => (done ??= work().catch(forget));
}
