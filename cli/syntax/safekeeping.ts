// Backups, and the keys that sign them and receipts.
import { Argument, type Command } from 'commander';
import { flags } from '../flags';
import { command, lazy } from './command';

const backups = () => import('../commands/backup.js');
const keys = () => import('../commands/keys.js');

export function addSafekeepingCommands(program: Command): void {
  const { json } = flags;
  command(program, 'backup', 'write the whole store to one signed file', json())
    .argument('<file>', 'a new file')
    .action(lazy(backups, 'backup'));
  command(program, 'restore', 'check a backup, and fill an empty store from it', json())
    .argument('<file>', 'what "ratchet backup" wrote')
    .action(lazy(backups, 'restore'));

  const group = command(program, 'keys', 'manage the keys that sign receipts and backups');
  const use = (): Argument => new Argument('<use>', 'the keyring').choices(['receipts', 'backups']);
  command(group, 'list', 'list the keys, without their secrets', json()).action(lazy(keys, 'list'));
  command(group, 'rotate', 'sign with a new key; the old ones still verify', json())
    .addArgument(use())
    .action(lazy(keys, 'rotate'));
  command(group, 'retire', 'remove a key, so that what it signed is refused', json())
    .addArgument(use())
    .argument('<key-id>')
    .action(lazy(keys, 'retire'));
}
