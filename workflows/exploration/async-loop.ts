import { condition } from '@temporalio/workflow';
import { historyIsLong } from '../history';
import { runEpisode } from './episode';
import { Explorer, type ExplorerInput } from './explorer';

/** The barrier-free loop: each lane begins its next episode, on the newest head, as soon as its last ends. */
export async function asyncLoop(input: ExplorerInput): Promise<void> {
  const explorer = new Explorer(input);
  const { lease } = explorer;
  let busyLanes = 0;
  // A lane that keeps failing while others succeed is retired, until the run is next resumed.
  let retired = { lanes: 0, resumes: lease.resumes };

  const openLanes = (): number =>
    Math.max(1, explorer.guidance.concurrency - (retired.resumes === lease.resumes ? retired.lanes : 0));

  const retireLane = (): boolean => {
    if (openLanes() === 1) return false;
    retired = { lanes: explorer.guidance.concurrency - openLanes() + 1, resumes: lease.resumes };
    explorer.findings.retiredLanes++;
    return true;
  };

  const isOver = (): boolean => lease.ended || historyIsLong();
  while (true) {
    // `hold` is the backpressure: cards are coming faster than trials can settle them.
    await condition(() => isOver() || (!explorer.guidance.hold && busyLanes < openLanes()));
    if (isOver()) break;
    for (; busyLanes < openLanes(); busyLanes++)
      void runEpisode(explorer, retireLane).then(() => busyLanes--);
  }

  // Continuing as new would have to wait for the slowest episode, with every other slot idle. So a successor
  // takes each slot as it comes free.
  if (!lease.ended) explorer.findings.handover = explorer.memory;
  await condition(() => busyLanes === 0);
  await explorer.close();
}
