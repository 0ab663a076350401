import { WorkflowNotFoundError, type Client } from '@temporalio/client';
import type { MergeEnvelope } from '../../core/merge/messages';
import type { LibraryRef } from '../../core/names';
import { INSTRUCTION_SIGNAL, type Instruction } from '../../core/run/messages';
import { signalMerge } from '../../infra/temporal/merge-workflow';
import type { Services } from '../services';

export interface Mail {
  instructions: { child: string; instruction: Instruction }[];
  merge?: { library: LibraryRef; envelope: MergeEnvelope };
}

/**
 * Sends a run's messages, and returns the children that no longer exist. Receivers drop repeats.
 *
 * `evolution` doesn't signal by itself, for two reasons. A workflow can't signal-with-start. And the server
 * holds a sender's lock while it delivers, so two workflows that signal each other stall for half a second.
 */
export async function deliver({ client }: Services, { instructions, merge }: Mail): Promise<string[]> {
  const [gone] = await Promise.all([
    Promise.all(
      instructions.map(async ({ child, instruction }) =>
        (await instruct(client, child, instruction)) ? [] : [child],
      ),
    ),
    merge && signalMerge(client, merge.library, merge.envelope),
  ]);
  return gone.flat();
}

async function instruct(client: Client, child: string, instruction: Instruction): Promise<boolean> {
  try {
    await client.workflow.getHandle(child).signal(INSTRUCTION_SIGNAL, instruction);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
