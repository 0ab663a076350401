// Carries out a run for a program in another language, which keeps its own functions. Each side writes lines of JSON.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Ratchet, type OpenOptions, type RatchetOptions } from '../../client';
import { asHook, type ProgramConfig } from '../../client/config/functions';
import { columnsInRows } from '../../client/read-data';
import { mapValues } from '../../core/collections';
import { InputError } from '../../core/errors';
import type { Json } from '../../core/json';
import { progressReporter } from '../output/progress';
import { summary } from '../output/summary';
import { print, say } from '../output/terminal';

interface Opening {
  config: Record<string, unknown> & { data: { rows: Json; input?: string | string[]; expected?: string } };
  options: Pick<OpenOptions, 'id' | 'from'> & Pick<RatchetOptions, 'home'>;
  /** The source of each role that is a function, with that hook's further keys. */
  functions: Record<string, { source: string; version?: string }>;
}

/** `status` is that of a provider's error, and `fault` is the user's own. */
type Answer =
  { id: number; reply?: unknown; status?: number; fault?: string; message?: string } | { stop: true };

const GONE = { status: 503, message: 'the program that began the run has ended' };

function send(message: object): void {
  print(JSON.stringify(message));
}

export async function bridge(): Promise<void> {
  const lines = createInterface({ input: process.stdin });
  const waiting = new Map<number, (answer: Partial<Exclude<Answer, { stop: true }>>) => void>();
  const stop = new AbortController();
  let [calls, isGone] = [0, false];
  lines.on('close', () => {
    isGone = true;
    stop.abort();
    for (const answer of waiting.values()) answer(GONE);
  });
  const first = once(lines, 'line') as Promise<[string]>;
  lines.once('line', () =>
    lines.on('line', (line) => {
      // A program that is killed may leave half a line.
      const answer = (line.endsWith('}') ? JSON.parse(line) : { stop: true }) as Answer;
      if ('stop' in answer) stop.abort();
      else waiting.get(answer.id)?.(answer);
    }),
  );
  const call = (role: string, request: unknown): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const id = ++calls;
      waiting.set(id, ({ reply, status, fault, message }) => {
        waiting.delete(id);
        if (fault !== undefined) reject(new InputError(fault));
        else if (status !== undefined) reject(Object.assign(new Error(message), { status }));
        else resolve(reply);
      });
      if (isGone) waiting.get(id)?.(GONE);
      else send({ type: 'call', id, role, request });
    });

  const { config, options, functions } = JSON.parse((await first)[0]) as Opening;
  const hooks = mapValues(functions, ({ source, ...rest }, role) => ({
    ...rest,
    function: asHook((request) => call(role, request), source),
  }));
  const ratchet = new Ratchet({ ...options, onNotice: say });
  const { run, created } = await ratchet.open({ ...config, ...hooks } as ProgramConfig, options);
  send({ type: 'opened', id: run.id, ...columnsInRows(config.data) });
  say(`${created ? 'Starting' : 'Continuing'} run ${run.id}`);
  const report = progressReporter();
  const result = await run.resume({
    signal: stop.signal,
    onProgress(standing, events) {
      report(standing, events);
      send({ type: 'progress', result: standing });
    },
  });
  send({ type: 'result', result, summary: summary(result) });
}
