import { range } from '../../core/collections';
import { runEpisode } from './episode';
import { Explorer, type ExplorerInput } from './explorer';

/** One round: each lane takes one episode on the same head. `evolution` holds the barrier after it. */
export async function round(input: ExplorerInput): Promise<void> {
  const explorer = new Explorer(input);
  await Promise.all(range(input.guidance.concurrency).map(() => runEpisode(explorer)));
  await explorer.close();
}
