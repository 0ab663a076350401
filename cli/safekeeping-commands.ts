// Backups, and the keys that sign them and receipts. As in program.ts, each command loads its code when it runs.
import { Argument, type Command } from 'commander';
import { flags } from './flags';

type Action = (...args: never[]) => Promise<number>;

function add(parent: Command, name: string, summary: string, load: () => Promise<Action>): Command {
  const command = parent.command(name).description(summary);
  for (const option of flags.json()) command.addOption(option);
  return command.action(async (...args: unknown[]) => {
    process.exitCode = await (await load())(...(args as never[]));
  });
}

export function addSafekeepingCommands(program: Command): void {
  const backups = () => import('./commands/backup.js');
  add(
    program,
    'backup',
    'write the whole store to one signed file',
    async () => (await backups()).backup,
  ).argument('<file>', 'a new file');
  add(
    program,
    'restore',
    'check a backup, and fill an empty store from it',
    async () => (await backups()).restore,
  ).argument('<file>', 'what "ratchet backup" wrote');

  const group = program.command('keys').description('manage the keys that sign receipts and backups');
  const keys = () => import('./commands/keys.js');
  const use = (): Argument => new Argument('<use>', 'the keyring').choices(['receipts', 'backups']);
  add(group, 'list', 'list the keys, without their secrets', async () => (await keys()).list);
  add(
    group,
    'rotate',
    'sign with a new key; the old ones still verify',
    async () => (await keys()).rotate,
  ).addArgument(use());
  add(group, 'retire', 'remove a key, so that what it signed is refused', async () => (await keys()).retire)
    .addArgument(use())
    .argument('<key-id>');
}
