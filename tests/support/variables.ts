import { afterTest } from './cleanup';

/** Sets variables in the test's own process, until it ends. */
export function withVariables(variables) {
  const before = { ...process.env };
  Object.assign(process.env, variables);
  afterTest(() => {
    for (const name of Object.keys(variables)) {
      if (name in before) process.env[name] = before[name];
      else delete process.env[name];
    }
  });
}
