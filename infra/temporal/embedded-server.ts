import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from 'es-toolkit/util';
import { InputError, messageOf } from '../../core/errors';
import { parseJson } from '../../core/json';
import { withFolderLock } from '../host/locks';
import { isAlive, ownMark, type ProcessMark } from '../host/processes';
import { awaitDevServer, freePort, spawnDevServer, stopDevServer, type DevServer } from './dev-server';
import { findTemporalCli } from './find-cli';

interface User extends ProcessMark {
  /** The run whose paid work this process is doing. */
  run?: string;
}

const WATCH_EVERY_MS = 1000;
const ADOPTION_TIMEOUT_MS = 5000;
const START_ATTEMPTS = 3;
const DAMAGED_DATABASE = /malformed|not a database|no such table/i;

function readJson(path: string): unknown {
  return parseJson(attempt(() => readFileSync(path, 'utf8'))[1] ?? '');
}

function recordedServer(folder: string): DevServer | undefined {
  return readJson(join(folder, 'server.json')) as DevServer | undefined;
}

function writeJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}

function liveUsers(folder: string): User[] {
  if (!existsSync(join(folder, 'users'))) return [];
  return readdirSync(join(folder, 'users'))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => {
      const user = readJson(join(folder, 'users', name)) as User | undefined;
      if (user && isAlive(user)) return [user];
      rmSync(join(folder, 'users', name), { force: true });
      return [];
    });
}

export function isHosted(home: string, run: string): boolean {
  return liveUsers(join(home, 'temporal')).some((user) => user.run === run);
}

/**
 * Moves a home's Temporal data out of the way, so that its next server starts afresh. Returns where they went,
 * or undefined if there were none.
 */
export async function setTemporalDataAside(home: string): Promise<string | undefined> {
  const folder = join(home, 'temporal');
  if (!existsSync(folder)) return undefined;
  return withFolderLock(folder, async () => {
    const [user] = liveUsers(folder);
    if (user) throw new InputError(`process ${user.pid} is using the home ${home}. Stop it first.`);
    const orphan = recordedServer(folder);
    if (orphan) await stopDevServer(orphan);
    const aside = `${folder}.set-aside-${Date.now()}`;
    renameSync(folder, aside);
    return aside;
  });
}

/** A share in a home's one Temporal server. The first user starts or adopts it, and the last one stops it. */
export class EmbeddedServer {
  private readonly folder: string;
  private readonly userFile: string;
  private server: DevServer | undefined;
  private watch: NodeJS.Timeout | undefined;

  private constructor(
    home: string,
    private readonly say: (notice: string) => void,
  ) {
    this.folder = join(home, 'temporal');
    this.userFile = join(this.folder, 'users', `${randomUUID()}.json`);
  }

  static async join(
    home: string,
    run: string | undefined,
    say: (notice: string) => void,
  ): Promise<EmbeddedServer> {
    const share = new EmbeddedServer(home, say);
    await withFolderLock(share.folder, async () => {
      await share.adoptOrStart();
      mkdirSync(dirname(share.userFile), { recursive: true });
      writeJson(share.userFile, { ...ownMark(), run });
    });
    share.keepAlive();
    return share;
  }

  get address(): string {
    return `127.0.0.1:${this.server?.port ?? 0}`;
  }

  async leave(): Promise<void> {
    clearTimeout(this.watch);
    this.watch = undefined;
    await withFolderLock(this.folder, async () => {
      rmSync(this.userFile, { force: true });
      const server = recordedServer(this.folder);
      if (server && liveUsers(this.folder).length === 0) await stopDevServer(server);
    });
  }

  private async adoptOrStart(): Promise<void> {
    const known = recordedServer(this.folder);
    const inUse = liveUsers(this.folder).length > 0;
    if (known && isAlive(known)) {
      this.server = await awaitDevServer(known, this.folder, ADOPTION_TIMEOUT_MS).then(
        () => known,
        () => undefined,
      );
      if (this.server) return;
      await stopDevServer(known);
    }
    const cli = await findTemporalCli(this.say);
    for (let tries = 1; ; tries++) {
      // Those who are connected know only the old address.
      const port = known && inUse ? known.port : await freePort();
      let server: DevServer | undefined;
      try {
        server = await spawnDevServer(cli, this.folder, port);
        writeJson(join(this.folder, 'server.json'), server);
        await awaitDevServer(server, this.folder);
        this.server = server;
        return;
      } catch (error) {
        // Another program may have taken one of its ports first, or the last server's may not be free yet.
        await (server ? stopDevServer(server) : sleep(WATCH_EVERY_MS));
        if (tries === START_ATTEMPTS) throw error;
        if (DAMAGED_DATABASE.test(messageOf(error))) this.setDatabaseAside();
      }
    }
  }

  /** The store has all that a run needs, so the next start makes a new database. */
  private setDatabaseAside(): void {
    const aside = join(this.folder, `damaged-${Date.now()}.db`);
    renameSync(join(this.folder, 'temporal.db'), aside);
    rmSync(join(this.folder, 'initialised'), { force: true });
    this.say(`Temporal's database was damaged, and is now ${aside}. Unfinished runs go on from the store.`);
  }

  private keepAlive(): void {
    const check = async (): Promise<void> => {
      if (this.server === undefined || !isAlive(this.server)) {
        await withFolderLock(this.folder, async () => this.watch && this.adoptOrStart()).catch(
          () => undefined,
        );
      }
      if (this.watch) this.keepAlive();
    };
    this.watch = setTimeout(() => void check(), WATCH_EVERY_MS).unref();
  }
}
