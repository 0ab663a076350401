import type { Command } from 'commander';
import { flags, wholeNumber } from '../../../cli/flags';
import { command, lazy, RUN_ID } from '../../../cli/syntax';

export function addTreeCommand(program: Command): void {
  command(program, 'tree', "show a tree search's nodes", flags.json())
    .argument(...RUN_ID)
    .option('--node <n>', "one node's plan, code, output and analysis", wholeNumber(0))
    .action(lazy(() => import('./show.js'), 'tree'));
}
