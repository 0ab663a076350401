import { canonicalJson } from '../../core/json';
import { onceDone } from '../host/once';
import { metrics } from '../metrics/metrics';
import { openBubblewrapCell } from './bubblewrap-cell';
import { HostSlots } from './host-slots';
import { openProcessCell, reapFolders } from './process-cell';
import { runJob } from './run-job';
import type { Cell, Job, JobResult, Sandbox } from './sandbox';

const IDLE_MS = 30_000;

interface WarmCell {
  key: string;
  /** Undefined if the wipe failed, and the cell has been destroyed. */
  wiped: Promise<Cell | undefined>;
  expiry: NodeJS.Timeout;
}

/** A worker's sandboxes. Every job takes a slot and a cell here, and gives both back here however it ends. */
export class SandboxPool implements Sandbox {
  private readonly slots = new HostSlots();
  private readonly warm = new Set<WarmCell>();
  private readonly pending = new Set<Promise<unknown>>();
  private readonly reapFolders = onceDone(reapFolders);
  private reapContainers: (() => Promise<void>) | undefined;

  run(job: Job): Promise<JobResult> {
    return this.track(this.lease(job));
  }

  /** Waits for running jobs, and leaves nothing behind. */
  async close(): Promise<void> {
    while (this.pending.size + this.warm.size > 0) {
      for (const cell of this.warm) this.retire(cell);
      await Promise.allSettled(this.pending);
    }
  }

  private async lease(job: Job): Promise<JobResult> {
    const key = canonicalJson([job.environment, job.limits]);
    const endWait = metrics.sandboxWait.startTimer();
    const freeSlot = await this.slots.take(job.signal);
    let cell: Cell | undefined;
    let result: JobResult | undefined;
    try {
      cell = (await this.takeWarm(key)) ?? (await this.open(job));
      endWait();
      return (result = await runJob(cell, job));
    } finally {
      cell?.relay.reset();
      // Only a job that ended in order leaves a cell that is worth trusting again.
      if (cell?.wipe && result?.files) this.keepWarm(key, cell);
      else await cell?.destroy().catch(() => undefined);
      freeSlot();
    }
  }

  private async takeWarm(key: string): Promise<Cell | undefined> {
    for (const warm of this.warm) {
      if (warm.key !== key) continue;
      this.warm.delete(warm);
      clearTimeout(warm.expiry);
      const cell = await warm.wiped;
      if (cell?.shell.stdin.writable) return cell;
      await cell?.destroy();
    }
    return undefined;
  }

  private keepWarm(key: string, cell: Cell): void {
    const wipe = async (): Promise<Cell | undefined> => {
      if (await cell.wipe?.().catch(() => false)) return cell;
      await cell.destroy();
      return undefined;
    };
    const warm: WarmCell = { key, wiped: wipe(), expiry: setTimeout(() => this.retire(warm), IDLE_MS) };
    this.warm.add(warm);
  }

  private retire(warm: WarmCell): void {
    this.warm.delete(warm);
    clearTimeout(warm.expiry);
    void this.track(warm.wiped.then((cell) => cell?.destroy()));
  }

  private async open(job: Job): Promise<Cell> {
    const { environment, limits } = job;
    switch (environment.backend) {
      case 'bubblewrap':
        return openBubblewrapCell(job);
      case 'process':
        await this.reapFolders().catch(() => undefined);
        return openProcessCell(job);
      case 'docker': {
        // The engine's client takes a while to load, and many runs have no container.
        const { connectEngine, reapContainers } = await import('./docker-engine.js');
        this.reapContainers ??= onceDone(async () => reapContainers(connectEngine()));
        await this.reapContainers().catch(() => undefined);
        return (await import('./docker-cell.js')).openDockerCell(connectEngine(), environment.image, limits);
      }
    }
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.pending.delete(work);
    this.pending.add(work);
    work.then(forget, forget);
    return work;
  }
}
