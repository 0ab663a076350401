// What has been released must keep working. Names may be added to public-names.json, and never removed.
import { buildProgram } from '../../cli/program';
import * as library from '../../client';
import released from './public-names.json';

/** Each command's flags, by its full name. */
function flagsByCommand(parent, prefix = '') {
  return Object.assign(
    {},
    ...parent.commands.map((command) => ({
      [prefix + command.name()]: command.options.map(({ long }) => long),
      ...flagsByCommand(command, `${prefix}${command.name()} `),
    })),
  );
}

test('the library exports every released value', () => {
  expect(released.values.filter((name) => typeof library[name] !== 'function')).toEqual([]);
});

test('the command has every released subcommand and flag', () => {
  const present = flagsByCommand(buildProgram());
  const missing = Object.entries(released.commands).flatMap(([command, flags]) =>
    command in present
      ? flags.filter((flag) => !present[command].includes(flag)).map((flag) => `${command} ${flag}`)
      : [command],
  );
  expect(missing).toEqual([]);
});
