// A user's program. `scripts/check-package.mjs` compiles it against the installed package, as ESM and as CommonJS.
import { evolve, InputError, Ratchet, readTasks } from 'agent-ratchet';
import type {
  AgentReply,
  AgentRequest,
  DataTask,
  RatchetConfig,
  RunHandle,
  Verification,
} from 'agent-ratchet';

const config: RatchetConfig = {
  data: { path: 'tickets.csv', input: 'text' },
  artifacts: { router: { strategy: 'append-rules' } },
  agent: { module: './router.mjs#route' },
};

export const agent = ({ task, rendered }: AgentRequest): AgentReply => ({ output: rendered + task.input });

export async function gain(): Promise<number | undefined> {
  try {
    return (await evolve(config, { signal: AbortSignal.timeout(1000) })).test?.gain;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

export async function inspect(ratchet = new Ratchet()): Promise<[RunHandle, Verification, DataTask[]]> {
  const library = await ratchet.library();
  return [await ratchet.run(), await library.verify(), (await readTasks('tickets.csv')).tasks];
}

export async function ofEachMethod(run: RunHandle): Promise<(number | undefined)[]> {
  const { method, best, population, decision } = await run.status();
  return method === 'descent' ? [] : [best?.score, population?.generation, decision?.reward];
}

/** Each of these would compile if a type had decayed to `any`, or an internal member had been published. */
export async function mistakes(run: RunHandle): Promise<void> {
  // @ts-expect-error There is no such key.
  await evolve({ budgett: { calls: 100 } });
  // @ts-expect-error There is no such method.
  await evolve({ method: 'ascent' });
  // @ts-expect-error A verdict is text.
  Math.abs((await run.status()).verdict);
  // @ts-expect-error It is internal.
  await run.start();
  // @ts-expect-error It is internal.
  await evolve(config, { amend: undefined });
}
