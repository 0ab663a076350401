import { chunk } from 'es-toolkit/array';
import { LRUCache } from 'lru-cache';
import { mapValuesAsync } from '../../core/collections';
import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import { substanceOf, type Split, type StoredTask } from '../../core/tasks/task';
import { onceDone } from '../host/once';
import type { Archive } from '../store/archive';
import { readEach } from '../store/batches';
import { hashValue } from '../store/hashing';

const TASKS_PER_PAGE = 250;

type Index = Record<string, { size: number; pages: Hash[] }>;

/** Stores lists of tasks in pages, so that a worker holds only the tasks that it is working on. */
export async function storeTaskPages(archive: Archive, lists: Record<string, StoredTask[]>): Promise<Hash> {
  const index: Index = await mapValuesAsync(lists, async (tasks) => {
    const pages = await readEach(chunk(tasks, TASKS_PER_PAGE), (page) => archive.putValue(page));
    return { size: tasks.length, pages };
  });
  return archive.putValue(index);
}

/** Equal for tests that ask the same question of a pair. */
export function hashOfTest(evaluator: Hash, rows: readonly StoredTask[]): Hash {
  return hashValue([evaluator, rows.map((task) => hashValue(substanceOf(task))).sort()]);
}

/** `all` is a run's tasks as they were read; the others are its splits. */
type ListName = Split | 'all';

export class TaskPages {
  private readonly parsed = new LRUCache<Hash, StoredTask[]>({ max: 16 });
  private readonly measured: Partial<Record<Split, () => Promise<number[]>>> = {};

  private constructor(
    private readonly archive: Archive,
    private readonly index: Index,
  ) {}

  static async open(archive: Archive, hash: Hash): Promise<TaskPages> {
    return new TaskPages(archive, await archive.value<Index>(hash));
  }

  size(list: ListName): number {
    return this.index[list]?.size ?? 0;
  }

  async task(list: ListName, position: number): Promise<StoredTask> {
    const hash = required(this.index[list]?.pages[Math.floor(position / TASKS_PER_PAGE)], `page of ${list}`);
    const page = this.parsed.get(hash) ?? (await this.archive.value<StoredTask[]>(hash));
    this.parsed.set(hash, page);
    return required(page[position % TASKS_PER_PAGE], `task ${position} of ${list}`);
  }

  /** The length of each task's input. */
  lengths(list: Split): Promise<number[]> {
    this.measured[list] ??= onceDone(async () => (await this.tasks(list)).map(({ input }) => input.length));
    return this.measured[list]();
  }

  async tasks(list: ListName): Promise<StoredTask[]> {
    const tasks: StoredTask[] = [];
    for (const hash of this.index[list]?.pages ?? [])
      tasks.push(...(await this.archive.value<StoredTask[]>(hash)));
    return tasks;
  }
}
