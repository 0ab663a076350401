import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { connect, Ratchet, type RunResult } from '../../client';
import { environmentOf } from '../../client/environment';
import { userName } from '../../client/library/orders';
import { InputError, messageOf } from '../../core/errors';
import type { JsonFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { answer, print, say } from '../output/terminal';
import { packageVersion } from '../../client/package-files';

const REPORT_MARK = '<script type="application/json" id="report">';

/** With no browser, as over SSH, the address that was printed has to do. */
function openBrowser(url: string): void {
  const program = process.env.BROWSER ?? (process.platform === 'darwin' ? 'open' : 'xdg-open');
  spawn(program, [url], { stdio: 'ignore', detached: true })
    .on('error', () => say(`No browser was opened (${program} could not be run). Go to the address above.`))
    .unref();
}

export async function view(
  id: string | undefined,
  { port, open }: { port?: number; open: boolean },
): Promise<void> {
  const place = id === undefined ? '' : `#/runs/${(await (await connect()).run(id)).id}`;
  const show = (url: string, forBrowser = url): void => {
    print(url);
    if (open) openBrowser(forBrowser);
  };
  const remote = process.env.RATCHET_URL;
  if (remote) {
    if (port !== undefined)
      throw new InputError('--port is for a dashboard served here, and RATCHET_URL has its own');
    await connect();
    return show(`${remote.replace(/\/+$/, '')}/${place}`);
  }

  const [{ buildServer }, { Callers }, { viewerRoutes }, { jsonLogger, tenantsOf }] = await Promise.all([
    import('../../server/serve.js'),
    import('../../server/callers.js'),
    import('../../server/routes/index.js'),
    import('../../client/tenancy/tenants.js'),
  ]);
  const environment = environmentOf({});
  const signal = interruptSignal();
  const [token, ticket] = [randomUUID(), randomUUID()];
  const hosted = new Map<string, Promise<unknown>>();
  const app = await buildServer({
    tenants: tenantsOf(environment),
    callers: Callers.onlyOwner(userName(), environment.archive.tenant, token),
    routes: viewerRoutes((run) => resumeHere(run, hosted, signal)),
    logger: jsonLogger().child({}, { level: 'error' }),
    version: packageVersion(),
  });
  // Anyone can read a browser's command line, so what it holds works only once.
  const path = `/?token=${token}${place}`;
  const unused = new Set<string>(open ? [ticket] : []);
  app.get<{ Params: { ticket: string } }>('/open/:ticket', { schema: { hide: true } }, ({ params }, reply) =>
    reply.redirect(unused.delete(params.ticket) ? path : '/'),
  );
  const origin = await app.listen({ host: '127.0.0.1', port: port ?? 0 }).catch((error: unknown) => {
    throw new InputError(`port ${port ?? 0} can't be used: ${messageOf(error)}`);
  });
  show(origin + path, `${origin}/open/${ticket}`);
  say('The dashboard stays up until you press Ctrl-C.');
  if (!signal.aborted) await once(signal, 'abort');
  await Promise.all([app.close(), ...hosted.values()]);
}

/** An embedded run needs a process with its keys. This one takes it up, and pauses it again when it is stopped. */
async function resumeHere(
  id: string,
  hosted: Map<string, Promise<unknown>>,
  signal: AbortSignal,
): Promise<RunResult> {
  const run = await new Ratchet().run(id);
  // A run that was paused a moment ago may still be leaving this process.
  if ((await run.status()).status === 'paused') await hosted.get(id);
  if (run.isBeingWorkedOn()) return run.release({});
  say(`Working on run ${id}`);
  return new Promise((answerWith, refuse) => {
    const working = run.resume({
      signal,
      onProgress: (result) => result.status === 'running' && answerWith(result),
    });
    working.then(answerWith, refuse);
    hosted.set(
      id,
      working.then(
        ({ status }) => say(`Run ${id} is ${status}`),
        (error: unknown) => say(`error: run ${id}: ${messageOf(error)}`),
      ),
    );
  });
}

export async function report(
  id: string | undefined,
  { to, json }: JsonFlag & { to?: string },
): Promise<void> {
  const run = await (await connect()).run(id);
  const file = resolve(to ?? `${run.id}.html`);
  const html = await run.report();
  try {
    if (existsSync(file) && !readFileSync(file, 'utf8').includes(REPORT_MARK))
      throw new Error('it exists, and is no earlier report');
    writeFileSync(file, html);
  } catch (error) {
    throw new InputError(`${file} can't be written: ${messageOf(error)}`);
  }
  answer(json, { id: run.id, file, bytes: Buffer.byteLength(html) }, () => `Wrote ${file}`);
}
