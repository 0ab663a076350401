import type { Command } from 'commander';
import { flags } from '../flags';
import { command, CONFIG, lazy, RUN_ID } from './command';

const runs = () => import('../commands/runs.js');

export function addRunCommands(program: Command): void {
  const { changes, config, json, requirement, start } = flags;
  command(program, 'run', 'start or continue a run, and follow it', config(), start(), requirement(), json())
    .argument(...CONFIG)
    .action(lazy(runs, 'run'));
  command(program, 'submit', 'start a run on the cluster, and leave it there', config(), start(), json())
    .argument(...CONFIG)
    .action(lazy(runs, 'submit'));
  command(program, 'list', 'list the runs', json()).action(lazy(runs, 'list'));
  command(program, 'status', "show a run's standing", requirement(), json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'status'));
  command(program, 'watch', 'follow a run', requirement(), json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'watch'));
  command(program, 'pause', 'pause a run once its calls in flight have ended', json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'pause'));
  command(program, 'resume', 'resume a run, and follow it', changes(), requirement(), json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'resume'));
  command(program, 'update', "change a run's budget or concurrency", changes(), json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'update'));
  command(program, 'cancel', 'end a run without its sealed test', json())
    .argument(...RUN_ID)
    .action(lazy(runs, 'cancel'));
  command(program, 'export', "write a run's artifacts to a folder", json())
    .argument(...RUN_ID)
    .requiredOption('--to <folder>', 'where to write')
    .option('--ref <ref>', 'best, dev, stable or a version', 'best')
    .option('--git', 'write the history as a git repository')
    .option('--force', 'overwrite files that were changed since the run began')
    .action(lazy(runs, 'exportFiles'));
}
