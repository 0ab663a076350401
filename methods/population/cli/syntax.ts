import type { Command } from 'commander';
import { flags } from '../../../cli/flags';
import { command, lazy } from '../../../cli/syntax';

export function addDebateCommand(program: Command): void {
  const { budget, json, library } = flags;
  command(program, 'debate', 'have a population debate one question', library(), budget(), json())
    .argument('<question>')
    .option('--config <file>', 'a config with "method: population" (default: ./ratchet.yaml)')
    .option('--model <name>', "the debaters' model, in place of a config")
    .action(lazy(() => import('./debate.js'), 'debate'));
}
