import { sumBy } from 'es-toolkit/math';
import { required } from '../../core/errors';
import type { Opening } from '../../core/merge/messages';
import { shortHash, type Hash } from '../../core/names';
import type { RunEvent } from '../../core/run/events';
import type { RunSpec } from '../../core/run/spec';
import type { ProgressRecord, StoredStatus } from '../../core/run/stored-status';
import type { Checkpoint, RolloutPage, Step } from '../../core/search/search';
import type { ResultRow } from '../../core/trial/assignment';
import type { SandboxEnvironment } from '../sandbox/sandbox';
import { CorruptionError, type Archive } from '../store/archive';
import { readEach } from '../store/batches';
import { hashBytes } from '../store/hashing';
import { numbered, Sequence } from '../store/sequence';
import { TaskPages } from './task-pages';

export function shortTrialName(workflowId: string): string {
  return workflowId.slice(workflowId.lastIndexOf('/') + 1);
}

/** What the store holds of one run. It outlasts Temporal's retention. */
export class RunRecords {
  readonly progress: Sequence<ProgressRecord>;
  /** What a search knew, and each step that it has begun. One that no worker took leaves a gap. */
  readonly checkpoints: Sequence<Checkpoint>;
  readonly steps: Pick<Sequence<Step>, 'read' | 'createOrAdopt' | 'numbers'>;
  /** A method may keep folders of records in it. */
  readonly folder: string;

  constructor(
    private readonly archive: Archive,
    readonly id: string,
  ) {
    this.folder = `runs/${id}`;
    this.checkpoints = new Sequence(archive, `${this.folder}/checkpoints`, { skipsDamaged: true });
    this.steps = new Sequence(archive, `${this.folder}/steps`);
    this.progress = new Sequence(archive, `${this.folder}/progress`, { skipsDamaged: true });
  }

  /** With `onDamage`, a run whose spec is damaged is left out. */
  static async allSpecs(
    archive: Archive,
    onDamage?: (problem: string, id: string) => void,
  ): Promise<RunSpec[]> {
    const ids = (await archive.list('runs')).filter((id) => !id.startsWith('.'));
    const found = await readEach(ids, (id) =>
      new RunRecords(archive, id).spec().catch((error: unknown) => {
        if (!onDamage || !(error instanceof CorruptionError)) throw error;
        onDamage(error.message, id);
      }),
    );
    const specs = found.filter((spec) => spec !== undefined);
    return specs.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  }

  spec(): Promise<RunSpec | undefined> {
    return this.archive.read(`${this.folder}/spec`);
  }

  /** Undefined until its workflow has written one. */
  async status(): Promise<StoredStatus | undefined> {
    return (await this.lastProgress())?.value.status;
  }

  /** For a run that has ended, two reads in place of a search through its records. */
  async lastProgress(): Promise<{ number: number; value: ProgressRecord } | undefined> {
    const number = await this.archive.read<number>(`${this.folder}/end`).catch((error: unknown) => {
      if (!(error instanceof CorruptionError)) throw error;
    });
    const value = number && (await this.progress.read(number));
    return number && value ? { number, value } : this.progress.last();
  }

  async recordEnd(number: number): Promise<void> {
    await this.archive.create(`${this.folder}/end`, number);
  }

  /** False if the id is taken. */
  create(spec: RunSpec): Promise<boolean> {
    return this.archive.create(`${this.folder}/spec`, spec);
  }

  opening(): Promise<Opening | undefined> {
    return this.archive.read(`${this.folder}/opening`);
  }

  /** Its tasks by split. Undefined until it has joined its library. */
  async tasks(): Promise<TaskPages | undefined> {
    const opening = await this.opening();
    return opening && TaskPages.open(this.archive, opening.pages);
  }

  async recordOpening(opening: Opening): Promise<void> {
    await this.archive.create(`${this.folder}/opening`, opening);
  }

  environment(): Promise<SandboxEnvironment | undefined> {
    return this.archive.read(`${this.folder}/environment`);
  }

  /** Returns whichever was pinned first. */
  pinEnvironment(environment: SandboxEnvironment): Promise<SandboxEnvironment> {
    return this.archive.createOrAdopt(`${this.folder}/environment`, environment);
  }

  async events(): Promise<RunEvent[]> {
    const events: RunEvent[] = [];
    for await (const record of this.progress.after(0)) events.push(...record.events);
    return events;
  }

  /** The vetted proposals of a run that was stored before steps were logged. */
  async screenedCards(): Promise<Hash[]> {
    const cards = new Set<Hash>();
    for (const name of await this.archive.list(`${this.folder}/screens`)) {
      const taker = await this.archive.read<{ card: Hash }>(`${this.folder}/screens/${name}`);
      if (taker) cards.add(taker.card);
    }
    return [...cards];
  }

  /** A step that is dispatched again writes a longer page beside its first. */
  async recordResults(trial: string, rows: readonly ResultRow[]): Promise<void> {
    const [first] = rows;
    if (first)
      await this.archive.create(`${this.resultsOf(trial)}/${numbered(first.position)}-${rows.length}`, rows);
  }

  /** The short names of its trials that have results. */
  trials(): Promise<string[]> {
    return this.archive.list(`${this.folder}/results`);
  }

  async results(trial: string): Promise<ResultRow[]> {
    const rows = new Map<number, ResultRow>();
    for (const page of await this.archive.list(this.resultsOf(trial))) {
      for (const row of (await this.archive.read<ResultRow[]>(`${this.resultsOf(trial)}/${page}`)) ?? []) {
        rows.set(row.position, row);
      }
    }
    return [...rows.values()].sort((a, b) => a.position - b.position);
  }

  /** As with results, a step that is dispatched again writes a longer page beside its first. */
  async recordRollouts(step: number, series: string | undefined, page: RolloutPage): Promise<void> {
    const count = sumBy(page.variants, ({ results }) => results.length);
    const name = `${series === undefined ? 'search' : `series-${shortHash(hashBytes(series))}`}-${numbered(step)}-${count}`;
    if (count > 0) await this.archive.create(`${this.folder}/rollouts/${name}`, page);
  }

  /** The names of its pages of rollouts, the search's in the order of its steps. */
  rolloutPages(): Promise<string[]> {
    return this.archive.list(`${this.folder}/rollouts`);
  }

  async rolloutPage(name: string): Promise<RolloutPage> {
    return required(await this.archive.read<RolloutPage>(`${this.folder}/rollouts/${name}`), `page ${name}`);
  }

  /** Names each of its records that is damaged, and each gap in its progress. */
  async problems(): Promise<string[]> {
    const under = async (folder: string): Promise<string[]> =>
      (await this.archive.list(folder)).map((name) => `${folder}/${name}`);
    const keys = [`${this.folder}/opening`, `${this.folder}/environment`, `${this.folder}/end`];
    const others = [...keys, `${this.folder}/spec`, `${this.folder}/results`];
    const folders = (await under(this.folder)).filter((folder) => !others.includes(folder));
    for (const folder of [...folders, ...(await under(`${this.folder}/results`))])
      keys.push(...(await under(folder)));

    const gap = (await this.progress.numbers()).findIndex((number, index) => number !== index + 1);
    const problems = gap === -1 ? [] : [`progress record ${gap + 1} of run ${this.id} is missing`];
    for (const key of keys)
      await this.archive.read(key).catch((error: unknown) => {
        if (!(error instanceof CorruptionError)) throw error;
        problems.push(error.message);
      });
    return problems;
  }

  private resultsOf(trial: string): string {
    return `${this.folder}/results/${shortTrialName(trial)}`;
  }
}
