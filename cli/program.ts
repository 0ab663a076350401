// `syntax/` declares each command's arguments and flags, and `commands/` carries them out.
import { Command } from 'commander';
import { printable } from '../core/text';
import { addMethodCommands } from '../methods/registry/cli';
import { reserveStdout } from './output/terminal';
import { packageVersion } from './package-files';
import { addLibraryCommands } from './syntax/libraries';
import { addMeasuringCommands } from './syntax/measuring';
import { addRunCommands } from './syntax/runs';
import { addSafekeepingCommands } from './syntax/safekeeping';
import { addServiceCommands } from './syntax/services';
import { addSetupCommands } from './syntax/setup';

export function buildProgram(): Command {
  const program = new Command('ratchet')
    .description(
      "Improves an agent's prompts, skills and code against your own tasks, and proves the gain on unseen ones.",
    )
    .version(packageVersion())
    .configureOutput({ outputError: (message, write) => write(printable(message)) })
    .hook('preAction', reserveStdout)
    .exitOverride();
  addRunCommands(program);
  addMeasuringCommands(program);
  addMethodCommands(program);
  addLibraryCommands(program);
  addSetupCommands(program);
  addServiceCommands(program);
  addSafekeepingCommands(program);
  return program;
}
