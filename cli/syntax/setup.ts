import type { Command } from 'commander';
import { collect, flags } from '../flags';
import { command, CONFIG, lazy } from './command';

const setup = () => import('../commands/setup.js');

export function addSetupCommands(program: Command): void {
  const { columns, config, json } = flags;
  command(program, 'init', 'write a config and its files to start from', json())
    .argument('[folder]', 'where to write', '.')
    .option('--example <name>', 'the example to copy', 'ticket-router')
    .action(lazy(setup, 'init'));
  command(program, 'validate', 'check a config and its data, and estimate the run', config(), json())
    .argument(...CONFIG)
    .action(lazy(setup, 'validate'));
  command(program, 'data', 'print the tasks as they are read, as JSON Lines', columns(), json())
    .argument('<file>', 'CSV, TSV, JSON or JSON Lines')
    .option('--meta <column>', 'a further column for the agent; repeatable', collect)
    .action(lazy(() => import('../commands/data.js'), 'data'));
  command(program, 'doctor', 'check this machine', json()).action(lazy(setup, 'doctor'));
}
