import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import type { Check } from './scenario';

/** Why the allow-list refuses a check; undefined if it allows it. */
export function refusalOf(
  commands: Record<string, { arguments?: string }>,
  { command, arguments: given }: Check,
): string | undefined {
  const allowed = own(commands, command);
  if (allowed === undefined)
    return `"${command}" is not in decide.commands.${suggestion(command, Object.keys(commands))}`;
  const pattern = allowed.arguments === undefined ? undefined : new RegExp(`^(?:${allowed.arguments})$`, 'u');
  const stray = given.find((word) => !pattern?.test(word));
  return stray === undefined
    ? undefined
    : `decide.commands.${command}.arguments does not allow the argument ${JSON.stringify(stray)}`;
}
