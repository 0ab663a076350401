import type { Command, Option } from 'commander';
import { EXIT } from './exit-codes';

export const RUN_ID = ['[id]', 'the run (default: the latest)'] as const;
export const CONFIG = ['[config]', 'a config file, or its folder (default: ./ratchet.yaml)'] as const;

/** Takes a command's arguments and then its flags, and gives its exit code if that may be other than 0. */
type Action = (...args: never[]) => unknown;

export function command(parent: Command, name: string, summary: string, ...shared: Option[][]): Command {
  const added = parent.command(name).description(summary);
  for (const option of shared.flat()) added.addOption(option);
  return added;
}

/** A command's code is loaded only when it runs, so that `--help` and bad input answer at once. */
export function lazy<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    const code = await (await load())[name](...(args as never[]));
    process.exitCode = typeof code === 'number' ? code : EXIT.done;
  };
}
