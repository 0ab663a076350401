import type { Command } from 'commander';
import { addFamilyCommands } from '../decide/cli/syntax';
import { addDebateCommand } from '../population/cli/syntax';
import { addTreeCommand } from '../tree/cli/syntax';

/** The commands that belong to one method. */
export function addMethodCommands(program: Command): void {
  addTreeCommand(program);
  addDebateCommand(program);
  addFamilyCommands(program);
}
