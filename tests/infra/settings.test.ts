import { homedir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../../infra/host/settings';

afterEach(() => jest.restoreAllMocks());

test.each([
  [{ RATCHET_CACHE: '/own', XDG_CACHE_HOME: '/xdg' }, '/own'],
  [{ RATCHET_CACHE: '', XDG_CACHE_HOME: '/xdg' }, '/xdg/ratchet'],
  [{ XDG_CACHE_HOME: '' }, join(homedir(), '.cache', 'ratchet')],
])('with %j the cache is not in the working folder', (env, folder) => {
  jest.replaceProperty(process, 'env', env);
  expect(cacheFolder()).toBe(folder);
});
