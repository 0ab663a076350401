import type { Command } from 'commander';
import { flags } from '../flags';
import { command, lazy } from './command';

const libraries = () => import('../commands/libraries.js');

export function addLibraryCommands(program: Command): void {
  const { json, library, order } = flags;
  command(program, 'log', "show a library's ledger, or what became of its proposals", library(), json())
    .argument('[card]', 'explain the proposal whose id begins so')
    .option('--cards', 'list every proposal with its outcome')
    .action(lazy(libraries, 'log'));
  command(program, 'diff', 'show how two versions differ', library(), json())
    .argument('[from]', 'dev, stable or a version (default: the last stable that differs)')
    .argument('[to]', 'the same (default: dev)')
    .option('--pending', 'show the changes that wait for approval')
    .action(lazy(libraries, 'diff'));
  for (const verb of ['approve', 'reject'] as const) {
    command(program, verb, `${verb} an L1 change that waits for a person`, library(), order(), json())
      .argument('[change]', 'its id (default: the only one)')
      .action(lazy(libraries, verb));
  }
  command(program, 'promote', 'make a version stable without a test', library(), order(), json())
    .argument('[ref]', 'dev, a version or a record (default: dev)')
    .option('--receipt <id>', "for a decision policy: its benchmark's receipt")
    .action(lazy(libraries, 'promote'));
  command(program, 'rollback', 'take the latest promotion back', library(), order(), json()).action(
    lazy(libraries, 'rollback'),
  );
  command(program, 'verify', "check every hash in a library's ledger", library(), json()).action(
    lazy(libraries, 'verify'),
  );
  command(program, 'gc', 'remove the blobs that nothing refers to', json())
    .option('--dry-run', 'only count them')
    .action(lazy(libraries, 'gc'));
}
